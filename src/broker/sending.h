#pragma once

#include <boost/container/small_vector.hpp>

#include <optional>
#include <span>
#include <string_view>

#include "base/result.h"
#include "broker/decision.h"

namespace settle::broker {

struct SendRequest {
  std::string_view topic;
  int32_t queue = -1;         // Negative leaves it to the ordering key, or else to chance.
  int32_t queues_if_new = 0;  // How many the producer would like a topic made for it to have.
  int32_t system_flags = 0;
  WallTime born_at;
  Address born_host;
  int32_t reconsume_count = 0;
  std::optional<int32_t> max_retries;

  std::span<const wire::BatchEntry> messages;  // Not empty.
  bool batch = false;  // As RocketMQ has them: none of its messages may wait.
  std::string_view batch_properties;
  bool wants_id = false;  // Sent::client_id, even for a message that does not wait.

  // For an outbox row.
  SourceId source{};
  std::string_view row_tag;
};

struct Sent {
  int32_t queue = 0;
  QueueOffset offset = 0;  // Of the first message. 0 if it is delayed; a half has its StampOf().
  boost::container::small_vector<Position, 1> positions;

  bool wants_reply = false;
  bool repeat = false;  // The first message repeats a key, so this is the earlier answer.

  // Set for a message that waits for a verdict or a timer.
  bool transactional = false;
  std::optional<TimerId> timer;
  std::string client_id;
};

// Stores all of the messages, at consecutive offsets of one queue, or none. Those that repeat an
// idempotency key are left out; one that has it for another body fails with kMismatch.
Result<Sent> Send(const Decision& decision, const SendRequest& request);

}  // namespace settle::broker
