#pragma once

#include "store/queue_index.h"

namespace settle::store {

// Which messages may go from the front of a queue.
struct CutBounds {
  QueueRange range;  // Not empty.

  // Those that are before both of these,
  Position position{};
  QueueOffset offset = 0;
  // and in any case those before this, and this many bytes of them.
  Position forced_position{};
  uint64_t forced_bytes = 0;
};

struct Cut {
  QueueOffset begin = 0;
  Position front{};    // No message of the queue that is left is before this.
  uint64_t bytes = 0;  // Of those that go.
};

// Requires: the whole range has been saved. It blocks.
Result<Cut> FindCut(const SavedIndex& index, const CutBounds& bounds);

}  // namespace settle::store
