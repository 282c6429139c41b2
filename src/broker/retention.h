#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "broker/decision.h"

// A queue dies only from its front: past its topic's retention, and past every group.
namespace settle::broker {

// The first offset that the group has yet to finish. Nothing if it has no hold on the queue.
std::optional<QueueOffset> OldestNeededBy(const State& state, const Group& group, QueueId queue);

// The queues of topics that have had outbox rows, in which no group has an offset yet. They keep
// every message, and the first group to come starts at the oldest.
std::set<QueueId> QueuesAwaitingGroup(const State& state);

// The topics that have messages in such a queue.
std::vector<const Topic*> TopicsAwaitingGroup(const State& state);

// The topic's messages before this position are past its retention.
Position PastRetention(const State& state, const Rules& rules, const Topic& topic);

// How far one queue may be trimmed. The index has to say where that is.
struct TrimBounds {
  QueueId queue;
  Position past_retention{};  // Messages before this go, if they are also before `needed`.
  QueueOffset needed = 0;
  Position past_cap{};        // Messages before this go regardless,
  uint64_t excess_bytes = 0;  // and so do this many bytes of them.
};

// For the queues that have something to trim, or as many as one record has room for.
//
// A group that is not online, and has left messages unread for Rules::abandoned_after, loses its
// hold when the disk would otherwise refuse sends.
std::vector<TrimBounds> FindTrimBounds(const Decision& decision, const IsOnline& is_online);

// Records those of the trims that are still right: a group may have gone back, or come back, since
// the bounds were found. An abandoned group gets a parked entry that says what it missed.
void TrimQueues(const Decision& decision, const IsOnline& is_online,
                std::span<const TrimBounds> bounds, std::span<const QueueTrim> trims);

// The rows about messages before this position will never be asked for again.
Position ForgottenBefore(const State& state, const Rules& rules);

}  // namespace settle::broker
