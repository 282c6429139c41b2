#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "broker/decision.h"

// What becomes of a message that a consumer by offset has failed on.

namespace settle::broker {

struct SendBackRequest {
  int32_t delay_level = 0;  // 0 backs off by the number of failures; negative gives up at once.
  std::optional<int32_t> max_retries;
  Address store_host;  // As this client knows it, for the message's original id.
};

// Sets a timer for the message's retry, or makes it a dead letter. Does nothing for a repeat.
// `sent_back` is the row at SentBackKey(), if there is one.
Status SendBack(const Decision& decision, const Group& group, const SendBackRequest& request,
                const wire::StoredMessage& failed, const std::string* sent_back);

// Copies `failed` to the group's retry topic, with one more failure counted.
Status EnqueueRetry(const Decision& decision, const Retry& retry, const wire::Message& failed);

// Clients write their own copy to the retry topic if a send-back fails, and orderly consumers do
// so when they give up. Says whether that copy is a dead letter instead.
bool IsOutOfRetries(const Group& group, int32_t reconsume_count,
                    std::optional<int32_t> max_retries);

// Records `message` in the group's dead-letter topic, as Enqueue() does.
Status EnqueueDeadLetter(const Decision& decision, const Group& group, wire::Message& message);

}  // namespace settle::broker
