#pragma once

#include <optional>
#include <string>

#include "broker/rows.h"

namespace settle::remoting {

// Names a delayed message. Clients read the first five of its words, and ignore the rest.
struct RecallHandle {
  std::string topic;
  std::string client_id;
  broker::TimerId timer;
  Position message{};

  [[nodiscard]] std::string ToText(std::string_view broker_name) const;
  static std::optional<RecallHandle> FromText(std::string_view url_safe);
};

}  // namespace settle::remoting
