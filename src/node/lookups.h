#pragma once

#include <functional>

#include "node/ledger.h"

// Turns what clients name into what the broker has.
namespace settle::node {

// One group's view of one queue.
struct Seat {
  const broker::Group& group;
  const broker::Topic& topic;
  QueueId queue;
};

// Creates the group and the topic on first use, and only then can fail with kBusy.
Result<Seat> UseSeat(Ledger& ledger, std::string_view group, std::string_view topic, int32_t queue);

// The committed offsets of a queue. Those of a topic that first use would create are empty.
Result<store::QueueRange> CommittedRange(const Ledger& ledger, std::string_view topic,
                                         int32_t queue);

// The message at a position that a client has handed back. Fails with kNotFound if there is none.
// It may be uncommitted, or in no queue. Calls `done` at once or from the loop.
void LoadMessage(Ledger& ledger, Position position,
                 std::function<void(Result<store::LoadedMessage>)> done);

}  // namespace settle::node
