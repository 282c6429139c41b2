#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/ids.h"
#include "sdk/call.h"

// Requests about how far a group has got, and about the messages that it failed on.

namespace settle::sdk {

// Gives nothing if the group has stored no offset for the queue.
struct QueryOffset {
  using Reply = std::optional<QueueOffset>;

  std::string_view group;
  std::string_view topic;
  int32_t queue = 0;

  void Write(Connection& connection, Connection::Done done) const;
  static Result<Reply> Read(const wire::Frame& reply);
};

// Stores the offset of the first message that the group has not finished.
struct CommitOffset {
  using Reply = void;

  std::string_view group;
  std::string_view topic;
  int32_t queue = 0;
  QueueOffset offset = 0;

  void Write(Connection& connection, Connection::Done done) const;
  static Status Read(const wire::Frame& reply);
};

// Has a failed message delivered again through the group's retry topic, or else dead-lettered.
struct SendBack {
  using Reply = void;

  static constexpr int32_t kGiveUp = -1;

  std::string_view group;
  Position position{};
  std::string_view topic;  // This and the id are the message's.
  std::string_view client_id;
  int32_t delay_level = 0;  // 0 leaves it to the broker; kGiveUp makes a dead letter at once.
  int32_t max_retries = 0;

  void Write(Connection& connection, Connection::Done done) const;
  static Status Read(const wire::Frame& reply);
};

}  // namespace settle::sdk
