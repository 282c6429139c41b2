#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "node/ledger.h"
#include "node/offsets.h"
#include "node/sessions.h"
#include "node/traffic.h"

// What operators ask of queues: how long they are, and how far groups have got.
namespace settle::node {

struct QueueProgress {
  store::QueueRange range;     // What the queue has, committed.
  QueueOffset offset = 0;      // The group is done with all before this,
  QueueOffset handed_out = 0;  // and has been given all before this.
  int64_t lag = 0;             // The messages that it has yet to finish.
};

// What a topic has in its queues.
struct Holding {
  int64_t messages = 0;
  uint64_t bytes = 0;
};
Holding HoldingOf(const broker::Topic& topic);

// The committed offsets of each queue that can be read or written.
std::vector<store::QueueRange> RangesOf(const Ledger& ledger, const broker::Topic& topic);

// Whether the server keeps the group's place in this topic. Broadcast consumers keep their own.
bool HasPlaceIn(const broker::Group& group, TopicId topic);

// The groups that have a place in the topic, or a member online that subscribes to it.
std::vector<const broker::Group*> ReadersOf(const broker::State& state, const Sessions& sessions,
                                            const broker::Topic& topic);

// Each queue of `topic`, or if that is null, of all that the group has a place in. The queues in
// which its leased messages come back are included.
std::vector<QueueProgress> ProgressOf(const Ledger& ledger, const Offsets& offsets,
                                      const Traffic& traffic, const broker::Group& group,
                                      const broker::Topic* topic);

struct MessagePlace {
  QueueId queue;
  QueueOffset offset = 0;
};

// When each message was stored; none where the queue does not have that offset.
using StoreTimes = std::vector<std::optional<WallTime>>;

// Calls `done` at once or from the loop.
void FindStoreTimes(Ledger& ledger, std::vector<MessagePlace> places,
                    std::function<void(const Result<StoreTimes>&)> done);

// The oldest committed message that is in any queue.
std::optional<MessagePlace> OldestMessage(const Ledger& ledger);

}  // namespace settle::node
