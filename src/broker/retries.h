#pragma once

#include <optional>

#include "broker/decision.h"
#include "wire/message.h"

// What becomes of a message that a consumer by offset has failed on.
namespace settle::broker {

// How long the group waits before a retry, after this many earlier failures.
Duration BackOff(const GroupConfig& config, int32_t failures);

struct SendBackRequest {
  int32_t delay_level = 0;  // 0 backs off by the number of failures; negative gives up at once.
  std::optional<int32_t> max_retries;
  Address store_host;  // As this client knows it, for the message's original id.
  std::string user;    // Who must be able to read the message, if there are users.
};

// Sets a timer for the message's retry, or makes it a dead letter. Does nothing for a repeat.
// `sent_back` is the row at SentBackKey(), if there is one.
Status SendBack(const Decision& decision, const Group& group, const SendBackRequest& request,
                const wire::StoredMessage& failed, const std::string* sent_back);

// Parks a message that this group's reader does not want, but another member does. Does nothing
// for a repeat.
Status ParkMisrouted(const Decision& decision, const Group& group,
                     const wire::StoredMessage& stored, const std::string* sent_back);

// Copies `failed` to the group's retry topic, with one more failure counted. Does nothing if the
// group has been deleted.
Status EnqueueRetry(const Decision& decision, const Retry& retry, const wire::Message& failed);

// Clients write their own copy to the retry topic if a send-back fails, and orderly consumers do
// so when they give up. Says whether that copy is a dead letter instead.
bool IsOutOfRetries(const Group& group, int32_t reconsume_count,
                    std::optional<int32_t> max_retries);

}  // namespace settle::broker
