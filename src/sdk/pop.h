#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/ids.h"
#include "base/time.h"
#include "sdk/call.h"
#include "wire/message.h"

// Delivery by lease: a message that is popped comes back unless it is acknowledged in time.

namespace settle::sdk {

constexpr uint32_t kMaxMessagesPerPop = 32;

struct Popped {
  std::string_view messages;  // For wire::ReadMessage(); empty if there were none to lease.
  int64_t popped_at = 0;
  int64_t invisible_millis = 0;
  int32_t revive_queue = 0;
  std::string_view start_offsets;  // "MARKER QUEUE OFFSET;..."

  // Sets `handle` to the one that acknowledges `message`, as the Java client makes it.
  Status MakeHandle(std::string_view broker, const wire::Message& message,
                    std::string& handle) const;
};

// Leases messages of one queue, without waiting for any. A new group starts at the oldest.
struct Pop {
  using Reply = Popped;

  std::string_view group;
  std::string_view topic;
  int32_t queue = 0;
  int32_t max_messages = 0;
  Duration invisible_for{};
  WallTime now;

  void Write(Connection& connection, Connection::Done done) const;
  static Result<Reply> Read(const wire::Frame& reply);
};

struct Acknowledge {
  using Reply = void;

  std::string_view group;
  std::string_view topic;
  int32_t queue = 0;
  QueueOffset offset = 0;
  std::string_view handle;

  void Write(Connection& connection, Connection::Done done) const;
  static Status Read(const wire::Frame& reply);
};

}  // namespace settle::sdk
