#pragma once

#include <array>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace settle {

// A key for HMAC-SHA1, by which all of RocketMQ's clients sign. Making one costs more than using
// it on a short text.
class HmacSha1 {
 public:
  using Digest = std::array<char, 20>;

  explicit HmacSha1(std::string key);

  // Of the parts, joined.
  [[nodiscard]] Digest Of(std::initializer_list<std::string_view> parts) const;

  [[nodiscard]] const std::string& key() const { return key_; }

 private:
  struct Starts;

  std::string key_;
  std::shared_ptr<const Starts> starts_;
};

}  // namespace settle
