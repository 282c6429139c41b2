#pragma once

#include <functional>
#include <map>
#include <vector>

#include "node/ledger.h"
#include "node/offsets.h"

// An operator moves a group back, to read messages again, or forward, to skip them.
namespace settle::node {

using QueueOffsets = std::map<QueueId, QueueOffset>;
using OnQueueOffsets = std::function<void(const Result<QueueOffsets>&)>;

// In each range, the first message that has `reached` some time or position, or else its end.
// Calls `done` at once or from the loop.
void FindOffsets(Ledger& ledger, std::vector<store::QueueRange> ranges,
                 std::function<bool(const store::IndexEntry&)> reached, OnQueueOffsets done);

// The same, for the first stored at or after `time`.
void FindOffsetsAt(Ledger& ledger, std::vector<store::QueueRange> ranges, WallTime time,
                   OnQueueOffsets done);

// Imposes the targets, and gives where the group now is in those queues. Unless it `may_skip`, it
// stays wherever it is short of its target. `done` may be called at once, and must wait at the
// gate.
void ResetGroup(Ledger& ledger, Offsets& offsets, GroupId group, QueueOffsets targets,
                bool may_skip, OnQueueOffsets done);

}  // namespace settle::node
