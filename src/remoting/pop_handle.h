#pragma once

#include <optional>
#include <string>

#include "base/ids.h"
#include "base/time.h"

namespace settle::remoting {

// What a POP client hands back to acknowledge a message. It makes this itself from a reply's
// fields, unless the message carries one.
struct PopHandle {
  WallTime issued_at;
  Duration time{};
  bool ordered = false;
  bool retry = false;

  // RocketMQ's internal queue for the lease, by which clients tell an ordered one.
  [[nodiscard]] int revive_queue() const { return ordered ? kOrderedReviveQueue : 0; }

  [[nodiscard]] std::string ToText(std::string_view broker, int32_t queue,
                                   QueueOffset offset) const;
  static std::optional<PopHandle> FromText(std::string_view text);

  static constexpr int kOrderedReviveQueue = 999;
};

}  // namespace settle::remoting
