#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "broker/configs.h"
#include "http_client/request.h"
#include "wire/message.h"

namespace settle::callback {

// A callback's settings at one time. It never changes, so threads may share it.
class Target {
 public:
  Target(std::string name, broker::Callback settings);

  // The signed request for the message's next attempt. Fails with kBadMessage if its body cannot
  // be inflated, or made a form.
  [[nodiscard]] Result<http_client::Request> RequestFor(const wire::Message& message,
                                                        WallTime now) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const broker::Callback& settings() const { return settings_; }

 private:
  std::string name_;
  broker::Callback settings_;
  std::vector<std::string> keys_;
  std::vector<std::string> keys_in_rotation_;  // With the old secret's too.
};

}  // namespace settle::callback
