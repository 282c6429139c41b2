#include "broker/callbacks.h"

#include <algorithm>

#include "base/text.h"
#include "broker/dead_letters.h"
#include "broker/filter.h"
#include "broker/groups.h"
#include "broker/names.h"
#include "broker/retries.h"
#include "broker/sources.h"
#include "broker/topics.h"
#include "wire/edited_message.h"

namespace settle::broker {
namespace {

Status CheckCallback(const Callback& callback) {
  constexpr int32_t kMostConcurrency = 256;
  SETTLE_TRY(CheckText("url", callback.url, 1, 2 * kKiB));
  SETTLE_TRY(CheckText("secret", callback.secret, 0, 256));
  SETTLE_TRY(CheckText("expect_body", callback.expected_body.value_or(""), 0, 256));
  SETTLE_TRY(CheckTime("timeout_ms", callback.timeout, 1ms, 5min));
  SETTLE_TRY(CompileFilter(callback.filter_language, callback.filter));
  if (callback.concurrency >= 1 && callback.concurrency <= kMostConcurrency) return {};
  return Fail(Code::kInvalid, "field 'concurrency' must be 1 to {}", kMostConcurrency);
}

std::string Describe(const Attempt& attempt) {
  if (attempt.status == 0) return attempt.reply;
  return fmt::format("HTTP {} {}", attempt.status, Quoted(attempt.reply));
}

Status ParkUndelivered(const Decision& decision, const Group& group, const wire::Message& message,
                       const Attempt& last) {
  wire::EditedMessage letter(message);
  NoteOrigin(letter);
  letter.message.store_host = {};
  letter.message.reconsume_count = last.number;
  return ParkDeadLetter(decision, group, letter.message,
                        {ParkedEntry::Reason::kOutOfRetries, /*by_lease=*/true, Describe(last)});
}

GroupConfig WithRetries(GroupConfig config, const std::vector<Duration>& schedule) {
  config.max_retries = static_cast<int32_t>(schedule.size());
  config.retry_schedule = schedule;
  return config;
}

}  // namespace

Status AddCallback(const Decision& decision, const NewCallback& added,
                   const std::map<QueueId, QueueOffset>& starts) {
  const State& state = decision.state;
  SETTLE_TRY(CheckCallback(added.callback));
  if (const Group* group = state.groups.Find(added.name)) {
    return Fail(Code::kConflict, "there is already a {} named '{}'",
                group->callback ? "callback" : "consumer group", added.name);
  }
  if (IsToolGroup(added.name)) return Fail(Code::kInvalid, "RocketMQ's tools use that name");
  const auto is_callback = [](const Group& group) { return group.callback.has_value(); };
  if (std::cmp_greater_equal(std::ranges::count_if(state.groups.all(), is_callback),
                             kMaxCallbacks)) {
    return Fail(Code::kForbidden, "a broker holds at most {} callbacks", kMaxCallbacks);
  }
  SETTLE_TRY(CheckGroupName(added.name));
  SETTLE_TRY(CheckTopicName(added.callback.topic));
  SETTLE_ASSIGN(const Topic* topic, UseTopic(decision, added.callback.topic));
  SETTLE_ASSIGN(const Group* group,
                SaveGroup(decision, WithRetries({.name = added.name}, added.retry_schedule)));
  decision.journal.Record(CallbackSet{group->id, added.callback});

  OffsetsCommitted start;
  for (int32_t number = 0; const Queue& queue : topic->queues) {
    const QueueId id{topic->id, number++};
    const QueueOffset* offset = FindIn(starts, id);
    start.commits.push_back({group->id, id, offset != nullptr ? *offset : queue.begin});
  }
  decision.journal.Record(start);
  // The subscription keeps messages for the callback in queues that the topic gains later.
  decision.journal.Record(Subscribed{group->id,
                                     topic->id,
                                     {.topic = topic->config.name,
                                      .language = added.callback.filter_language,
                                      .expression = added.callback.filter}});
  return {};
}

Result<const Group*> FindCallback(const State& state, std::string_view name) {
  const Group* group = state.groups.Find(name);
  if (group != nullptr && group->callback) return group;
  return Fail(Code::kNotFound, "there is no callback {}", Quoted(name));
}

Status AlterCallback(const Decision& decision, const Group& group, const Callback& callback,
                     const std::optional<std::vector<Duration>>& retry_schedule) {
  SETTLE_TRY(CheckCallback(callback));
  const Callback& before = group.callback.value();
  if (callback.topic != before.topic || callback.ordered != before.ordered) {
    return Fail(Code::kInvalid, "a callback's topic and ordering cannot change");
  }
  if (retry_schedule) SETTLE_TRY(SaveGroup(decision, WithRetries(group.config, *retry_schedule)));
  decision.journal.Record(CallbackSet{group.id, callback});
  return {};
}

// Settle holds these leases itself, so their end is no failure of the endpoint.
LeaseTerms TermsOf(const Callback& callback) {
  return {.time = kMaxLeaseTime, .ordered = callback.ordered, .expiry_counts = false};
}

void FinishAttempt(const Decision& decision, const Group& group, const Receipt& receipt,
                   const wire::Message& message, Attempt attempt,
                   std::optional<Duration> least_wait) {
  const int32_t failures = message.reconsume_count;
  attempt.reply = attempt.reply.substr(0, kMaxReplyExcerptBytes);
  attempt.message_id = wire::FindProperty(message.properties, wire::property::kClientId);
  attempt.number = failures + 1;
  decision.journal.Record(Attempted{group.id, wire::OriginalPosition(message), attempt});
  if (attempt.succeeded) {
    // It fails only if the lease has ended already.
    std::ignore = Acknowledge(decision, group, receipt);
    return ReportToRow(decision, group, message, WriteBack::Kind::kCalled, failures);
  }
  // If the lease has ended, the message is on its way back already.
  if (!IsLeased(group, receipt)) return;

  const bool out_of_attempts = failures >= group.config.max_retries;
  const bool parked =
      (out_of_attempts || !least_wait) && ParkUndelivered(decision, group, message, attempt);
  if (parked) {
    std::ignore = Acknowledge(decision, group, receipt);
  } else {
    // If the disk is too full to park it now, a timer will.
    const Duration wait =
        out_of_attempts ? 0ms : std::max(BackOff(group.config, failures), least_wait.value_or(0ms));
    std::ignore = GiveBack(decision, group, receipt, wait, /*failed=*/true);
  }
  ReportToRow(decision, group, message,
              parked || out_of_attempts ? WriteBack::Kind::kGaveUp : WriteBack::Kind::kFailed,
              attempt.number);
}

void AbandonAttempts(const Decision& decision, const Group& group) {
  const auto is_attempt = [](const Lease& lease) { return !lease.expiry_counts; };
  for (const Receipt& receipt : ReceiptsOf(group, is_attempt))
    std::ignore = GiveBack(decision, group, receipt, 0ms, /*failed=*/false);
}

}  // namespace settle::broker
