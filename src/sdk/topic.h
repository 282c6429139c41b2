#pragma once

#include <cstdint>
#include <string_view>

#include "base/ids.h"
#include "base/time.h"
#include "sdk/call.h"

// Requests to a broker about a topic and its queues.

namespace settle::sdk {

// Creates a readable and writable topic, or changes one to match. Its route may follow later.
struct PutTopic {
  using Reply = void;

  std::string_view topic;
  int32_t queues = 0;

  void Write(Connection& connection, Connection::Done done) const;
  static Status Read(const wire::Frame& reply);
};

enum class QueueEnd : uint8_t {
  kOldest,  // The offset of the oldest message that is kept.
  kNext,    // The offset that the next message will get.
};

struct FindOffset {
  using Reply = QueueOffset;

  std::string_view topic;
  int32_t queue = 0;
  QueueEnd end = QueueEnd::kOldest;

  void Write(Connection& connection, Connection::Done done) const;
  static Result<Reply> Read(const wire::Frame& reply);
};

// Gives the offset of about the first message that was stored at or after `time`.
struct SearchOffset {
  using Reply = QueueOffset;

  std::string_view topic;
  int32_t queue = 0;
  WallTime time;

  void Write(Connection& connection, Connection::Done done) const;
  static Result<Reply> Read(const wire::Frame& reply) { return FindOffset::Read(reply); }
};

}  // namespace settle::sdk
