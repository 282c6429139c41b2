#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "broker/leases.h"

// A callback is a group that reads one topic by lease, and whose consumer is a URL.
namespace settle::broker {

constexpr size_t kMaxCallbacks = 10'000;
constexpr size_t kMaxReplyExcerptBytes = 256;

struct NewCallback {
  std::string name;
  Callback callback;
  std::vector<Duration> retry_schedule;  // After the last of these waits comes the last attempt.
};

// Starts at `starts` in the queues named there, and at the oldest message in the others. Fails with
// kConflict if a group has the name. The URL and the secrets are the caller's to check.
Status AddCallback(const Decision& decision, const NewCallback& added,
                   const std::map<QueueId, QueueOffset>& starts);

// Fails with kNotFound unless there is such a group, and it is a callback.
Result<const Group*> FindCallback(const State& state, std::string_view name);

// Pauses it, rotates its secret, and so on. Its topic and its ordering cannot change. To remove it,
// use DeleteGroup(). A new `retry_schedule` holds from each message's next failure.
Status AlterCallback(const Decision& decision, const Group& group, const Callback& callback,
                     const std::optional<std::vector<Duration>>& retry_schedule = {});

// The terms on which a callback's messages are to be received. GiveBack() those not posted.
LeaseTerms TermsOf(const Callback& callback);

// Stores the attempt, and then acknowledges the message, has it come back or parks it. It comes
// back after the group's BackOff(), or `least_wait` if that is longer. With no `least_wait`, trying
// again is of no use.
void FinishAttempt(const Decision& decision, const Group& group, const Receipt& receipt,
                   const wire::Message& message, Attempt attempt,
                   std::optional<Duration> least_wait);

// Gives back the messages that were being posted when the last process ended.
void AbandonAttempts(const Decision& decision, const Group& group);

}  // namespace settle::broker
