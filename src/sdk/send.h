#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/ids.h"
#include "base/time.h"
#include "sdk/call.h"

namespace settle::sdk {

struct Receipt {
  // 0; or 10 to 12, if RocketMQ stored the message but could not sync or replicate it in time.
  int32_t result = 0;
  QueueOffset offset = 0;        // Of the first message.
  std::optional<int32_t> queue;  // A repeat's is that of the first send.
  std::string_view offset_ids;   // One for each message, joined by commas.

  // The last message's. Fails with kCorrupt if its id is malformed.
  [[nodiscard]] Result<Position> ReadPosition() const;
};

// Sends a message or a batch, with the header fields that the Java client sends.
struct Send {
  using Reply = Receipt;

  std::string_view group;
  std::string_view broker;
  std::string_view topic;
  int32_t queue = 0;
  int32_t system_flags = 0;
  WallTime born_at;
  std::string_view properties;
  std::string_view body;
  bool is_batch = false;  // Whether `body` was made by wire::AppendBatchEntry().

  void Write(Connection& connection, Connection::Done done) const;
  static Result<Reply> Read(const wire::Frame& reply);
};

}  // namespace settle::sdk
