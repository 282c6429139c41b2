#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Messages, as plain values that own their bytes.
namespace settle {

using Timestamp = std::chrono::sys_time<std::chrono::milliseconds>;

// A message to send. Only the topic and the body are needed; an empty member means "none".
//
//   Message{.topic = "paid", .body = R"({"order": 7})", .idempotency_key = "payment-7"}
struct Message {
  std::string topic;
  std::string body;  // Any bytes.

  // What consumers' tag filters match.
  std::string tag;
  // For finding the message later. A key has no spaces.
  std::vector<std::string> keys;
  // Messages with one ordering key go to one queue, and so can be consumed in order.
  std::string ordering_key;
  // Settle stores one message for each key in a topic, however often it is sent.
  std::string idempotency_key;
  // The program's own, which SQL92 filters can test. A value may not be empty.
  std::map<std::string, std::string, std::less<>> properties;
  // No consumer sees the message before this.
  std::optional<Timestamp> deliver_at;

  friend bool operator==(const Message&, const Message&) = default;
};

// A message as a consumer gets it. `topic` is the one that it was sent to, even on a retry.
struct ReceivedMessage : Message {
  // The consumer group that it is delivered to.
  std::string group;
  // The id that its sender gave it. Retries and redeliveries keep it.
  std::string id;
  // 1, and one more for each earlier failure. A redelivery after a crash does not count.
  int32_t attempt = 1;

  Timestamp sent_at;    // By the sender's clock.
  Timestamp stored_at;  // Of this copy: a retry is stored again.

  // Where this copy is stored. A retry is stored elsewhere, so these do not identify a message.
  std::string broker;
  int32_t queue = 0;
  int64_t offset = 0;
};

}  // namespace settle
