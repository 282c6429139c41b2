#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "broker/decision.h"

namespace settle::broker {

// What a message's properties ask of the broker, and the form in which they are stored.
struct SentProperties {
  std::string stored;
  std::optional<WallTime> due;  // If that is in the future.
  bool transactional = false;
  std::optional<Duration> first_check;  // Of a transaction.
  bool wants_reply = false;
  bool has_key = false;  // An IDEMPOTENCY_KEY.
  bool has_own_id = false;
};

Status CheckPropertiesSize(size_t size);

// `shared` are the properties of the batch that the message is in, if any; its `own` outrank them.
// `place` is its place in that batch. Fails with kBadMessage.
Result<SentProperties> ReadSentProperties(const Decision& decision, std::string_view topic,
                                          std::string_view own, std::string_view shared,
                                          size_t place);

// The delay that these properties ask for. Zero or less is none.
Result<Duration> RequestedDelay(std::string_view properties, WallTime now);

}  // namespace settle::broker
