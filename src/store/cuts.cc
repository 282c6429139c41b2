#include "store/cuts.h"

namespace settle::store {

Result<Cut> FindCut(const SavedIndex& index, const CutBounds& bounds) {
  Cut cut{.begin = bounds.range.begin};
  const auto may_go = [&](const IndexEntry& entry) {
    return (entry.position < bounds.position && cut.begin < bounds.offset) ||
           entry.position < bounds.forced_position || cut.bytes < bounds.forced_bytes;
  };
  SETTLE_TRY(index.Scan(bounds.range.queue, cut.begin, [&](QueueOffset, auto entries) {
    for (const IndexEntry& entry : entries) {
      cut.front = entry.position;
      if (!may_go(entry)) return false;
      cut.bytes += entry.size;
      if (++cut.begin == bounds.range.end) return false;
    }
    return true;
  }));
  return cut;
}

}  // namespace settle::store
