#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "broker/rows.h"
#include "broker/state.h"

namespace settle::broker {

// Names a delayed message. Clients read the first five of its words, and ignore the rest.
struct RecallHandle {
  std::string topic;
  std::string client_id;
  TimerId timer;
  Position message{};

  [[nodiscard]] std::string ToText(std::string_view broker_name) const;
  static std::optional<RecallHandle> FromText(std::string_view url_safe);
};

// Fails unless the topic can be written, and the handle is of one of its messages.
Result<RecallHandle> PresentRecallHandle(const State& state, std::string_view topic,
                                         std::string_view text);

}  // namespace settle::broker
