#include "broker/sent_properties.h"

#include <algorithm>

#include "base/checksum.h"
#include "base/text.h"
#include "base/utf8.h"
#include "broker/keys.h"
#include "broker/names.h"
#include "broker/timers.h"
#include "wire/properties.h"

namespace settle::broker {
namespace {

namespace property = wire::property;

// The properties that mean something to the broker. Each is empty if it was not given.
struct Known {
  std::string_view client_id;
  std::string_view idempotency_key;
  std::string_view delay_level;
  std::string_view delay_seconds;
  std::string_view delay_millis;
  std::string_view deliver_at;
  std::string_view transactional;
  std::string_view producer_group;
  std::string_view first_check_seconds;
  std::string_view reply_to;
  std::string_view original_topic;
  bool has_stale_ones = false;  // As in a consumed message that is sent again.
};

bool IsSetByBroker(std::string_view name) {
  return name == property::kCluster || name == property::kRegion || name == property::kTraceOn ||
         name == property::kPopHandle || name == property::kOriginalPosition ||
         name == property::kOutboxRow;
}

Known FindKnown(std::string_view properties) {
  Known known;
  wire::ForEachProperty(properties, [&known](std::string_view name, std::string_view value) {
    if (name == property::kClientId) known.client_id = value;
    if (name == property::kIdempotencyKey) known.idempotency_key = value;
    if (name == property::kDelayLevel) known.delay_level = value;
    if (name == property::kDelaySeconds) known.delay_seconds = value;
    if (name == property::kDelayMillis) known.delay_millis = value;
    if (name == property::kDeliverAt) known.deliver_at = value;
    if (name == property::kTransactional) known.transactional = value;
    if (name == property::kProducerGroup) known.producer_group = value;
    if (name == property::kFirstCheckSeconds) known.first_check_seconds = value;
    if (name == property::kReplyTo) known.reply_to = value;
    if (name == property::kOriginalTopic) known.original_topic = value;
    if (IsSetByBroker(name)) known.has_stale_ones = true;
  });
  return known;
}

// 0 for a property that was not given.
Result<int64_t> NumberIn(std::string_view name, std::string_view value) {
  const std::optional<int64_t> number = value.empty() ? 0 : ParseNumber<int64_t>(value);
  if (number) return *number;
  return Fail(Code::kBadMessage, "property {} is {}, but must be a whole number", name,
              Quoted(value));
}

// The first of these that is given decides, as in RocketMQ.
Result<Duration> DelayIn(const Known& known, WallTime now) {
  // Far past the limit, but too small to overflow.
  const auto bounded = [](int64_t number) { return std::clamp<int64_t>(number, 0, 1LL << 50); };

  SETTLE_ASSIGN(const int64_t level, NumberIn(property::kDelayLevel, known.delay_level));
  if (level > 0)
    return DelayOfLevel(static_cast<int32_t>(std::min<int64_t>(level, kMaxDelayLevel)));
  if (!known.delay_seconds.empty()) {
    SETTLE_ASSIGN(const int64_t seconds, NumberIn(property::kDelaySeconds, known.delay_seconds));
    return std::chrono::seconds(bounded(seconds));
  }
  if (!known.delay_millis.empty()) {
    SETTLE_ASSIGN(const int64_t millis, NumberIn(property::kDelayMillis, known.delay_millis));
    return Duration(bounded(millis));
  }
  SETTLE_ASSIGN(const int64_t millis, NumberIn(property::kDeliverAt, known.deliver_at));
  return FromMillis(bounded(millis)) - now;
}

Status ReadTransaction(const Known& known, SentProperties& sent) {
  sent.transactional = EqualIgnoringCase(known.transactional, "true");
  if (!sent.transactional) return {};
  if (known.producer_group.empty() || known.producer_group.size() > kMaxClientIdBytes) {
    return Fail(Code::kBadMessage, "a transactional message must name its producer group in {}",
                property::kProducerGroup);
  }
  if (known.first_check_seconds.empty()) return {};
  SETTLE_ASSIGN(const int64_t seconds,
                NumberIn(property::kFirstCheckSeconds, known.first_check_seconds));
  if (seconds >= 0) sent.first_check = std::chrono::seconds(std::min(seconds, kMaxDelay / 1s));
  return {};
}

void CopyAllButStale(std::string_view properties, std::string& to) {
  wire::ForEachProperty(properties, [&to](std::string_view name, std::string_view value) {
    if (!IsSetByBroker(name)) wire::AppendProperty(to, name, value);
  });
}

// An id is made from the key, so that a repeat gets the same one. With no key, the time, the last
// position and the place in the batch make it unique.
std::string MakeMessageId(const Decision& decision, std::string_view topic, std::string_view key,
                          size_t place) {
  if (key.empty()) {
    return fmt::format("{:011X}{:016X}{:05X}", ToMillis(decision.now),
                       Raw(decision.state.last_message), place);
  }
  const auto [high, low] = Hash128(key, Hash64(topic));
  return fmt::format("{:016X}{:016X}", high, low);
}

}  // namespace

Status CheckPropertiesSize(size_t size) {
  if (size <= wire::kMaxSentPropertiesBytes) return {};
  return Fail(Code::kBadMessage, "the properties are {} bytes; the limit is {}", size,
              wire::kMaxSentPropertiesBytes);
}

Result<SentProperties> ReadSentProperties(const Decision& decision, std::string_view topic,
                                          std::string_view own, std::string_view shared,
                                          size_t place) {
  SETTLE_TRY(CheckPropertiesSize(own.size() + shared.size()));
  std::string merged;
  if (!shared.empty()) {
    // Of two with one name the later wins. A batch's id is not any one message's.
    wire::SetProperty(merged = shared, property::kClientId, {});
    own = merged += own;
  }

  const Known known = FindKnown(own);
  SETTLE_ASSIGN(const Duration delay, DelayIn(known, decision.now));
  if (delay > kMaxDelay) {
    return Fail(Code::kBadMessage, "a message can be delayed by at most {} days", kMaxDelay / 24h);
  }

  if (known.idempotency_key.size() > kMaxKeyBytes) {
    return Fail(Code::kBadMessage, "the idempotency key is {} bytes; the limit is {}",
                known.idempotency_key.size(), kMaxKeyBytes);
  }
  // Consumers read it as text, and two such keys could then pass for one.
  if (!IsUtf8(known.idempotency_key))
    return Fail(Code::kBadMessage, "the idempotency key is not UTF-8");
  SentProperties sent{.wants_reply = !known.reply_to.empty(),
                      .has_key = !known.idempotency_key.empty(),
                      .has_own_id = !known.client_id.empty()};
  SETTLE_TRY(ReadTransaction(known, sent));
  if (delay > 0ms) sent.due = decision.now + delay;
  constexpr size_t kUsualAddition = 128;
  sent.stored.reserve(own.size() + kUsualAddition);
  if (known.has_stale_ones) {
    CopyAllButStale(own, sent.stored);
  } else {
    sent.stored = own;
  }
  // Consumers and inboxes would take the message for one of that topic.
  if (!known.original_topic.empty() && !OwnerOfTopic(topic)) {
    wire::SetProperty(sent.stored, property::kOriginalTopic, {});
  }
  if (known.client_id.empty()) {
    wire::AppendProperty(sent.stored, property::kClientId,
                         MakeMessageId(decision, topic, known.idempotency_key, place));
  }
  wire::AppendProperty(sent.stored, property::kCluster, decision.rules.cluster);
  wire::AppendProperty(sent.stored, property::kRegion, kRegion);
  wire::AppendProperty(sent.stored, property::kTraceOn, "true");
  return sent;
}

Result<Duration> RequestedDelay(std::string_view properties, WallTime now) {
  return DelayIn(FindKnown(properties), now);
}

}  // namespace settle::broker
