#include "broker/retries.h"

#include <algorithm>
#include <limits>

#include "base/archive.h"
#include "broker/names.h"
#include "broker/timers.h"
#include "broker/topics.h"
#include "wire/properties.h"

namespace settle::broker {
namespace {

namespace property = wire::property;

constexpr int32_t kFirstRetryLevel = 3;

// `failed` as its group sees it next. The client puts the original topic back from the properties.
class NextAttempt {
 public:
  NextAttempt(const wire::Message& failed, const Retry& retry)
      : properties_(failed.properties), message_(failed) {
    SetIfMissing(property::kOriginalTopic, failed.topic);
    SetIfMissing(property::kOriginalId, retry.original_id);
    wire::SetProperty(properties_, property::kDelayLevel, std::to_string(retry.delay_level));
    message_.properties = properties_;
    message_.queue = 0;
    if (message_.reconsume_count < std::numeric_limits<int32_t>::max()) ++message_.reconsume_count;
  }
  NextAttempt(const NextAttempt&) = delete;
  NextAttempt& operator=(const NextAttempt&) = delete;

  wire::Message& message() { return message_; }

 private:
  void SetIfMissing(std::string_view name, std::string_view value) {
    if (wire::FindProperty(properties_, name).empty()) {
      wire::AppendProperty(properties_, name, value);
    }
  }

  std::string properties_;
  wire::Message message_;
};

Status CheckMayRetry(const Group& group, const wire::StoredMessage& failed) {
  const std::optional<std::string_view> owner = GroupOfRetryTopic(failed.message.topic);
  if (failed.queued && (!owner || owner == group.config.name)) return {};
  return Fail(Code::kForbidden, "the message at position {} was not delivered to group '{}'",
              Raw(failed.message.position), group.config.name);
}

}  // namespace

Status SendBack(const Decision& decision, const Group& group, const SendBackRequest& request,
                const wire::StoredMessage& failed, const std::string* sent_back) {
  SETTLE_TRY(CheckMayRetry(group, failed));
  const Progress* progress = FindIn(group.progress, failed.queue());
  const uint32_t rewinds = progress != nullptr ? progress->rewinds : 0;
  if (sent_back != nullptr && Decode<uint32_t>(*sent_back) == rewinds) return {};

  const wire::Message& message = failed.message;
  Retry retry{.group = group.id};
  wire::AppendOffsetId(retry.original_id, request.store_host, message.position);
  if (request.delay_level < 0 ||
      message.reconsume_count >= request.max_retries.value_or(group.config.max_retries)) {
    SETTLE_TRY(EnqueueDeadLetter(decision, group, NextAttempt(message, retry).message()));
  } else {
    SETTLE_TRY(UseTopic(decision, RetryTopicOf(group.config.name)));
    const int32_t backed_off = kFirstRetryLevel + std::min(message.reconsume_count, kMaxDelayLevel);
    retry.delay_level =
        std::min(request.delay_level > 0 ? request.delay_level : backed_off, kMaxDelayLevel);
    SetTimer(decision, decision.now + DelayOfLevel(retry.delay_level), {message.position, retry});
  }
  decision.journal.Record(SentBack{group.id, message.position, rewinds});
  return {};
}

Status EnqueueRetry(const Decision& decision, const Retry& retry, const wire::Message& failed) {
  const Group& group = decision.state.groups.At(retry.group);
  SETTLE_ASSIGN(const Topic* topic, UseTopic(decision, RetryTopicOf(group.config.name)));
  Enqueue(decision, *topic, NextAttempt(failed, retry).message());
  return {};
}

bool IsOutOfRetries(const Group& group, int32_t reconsume_count,
                    std::optional<int32_t> max_retries) {
  const bool orderly = !group.lock_holders.empty();
  return orderly || reconsume_count > max_retries.value_or(group.config.max_retries);
}

Status EnqueueDeadLetter(const Decision& decision, const Group& group, wire::Message& message) {
  SETTLE_ASSIGN(const Topic* topic, UseTopic(decision, DeadLetterTopicOf(group.config.name)));
  message.queue = 0;
  Enqueue(decision, *topic, message);
  return {};
}

}  // namespace settle::broker
