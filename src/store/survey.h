#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "store/queue_index.h"
#include "store/segments.h"

// Finds out how much of each segment is still needed, without reading it. Every call blocks.
namespace settle::store {

// What cleaning must keep: the messages in these ranges, and those that rows hold.
struct Needs {
  struct KeyRange {
    std::string from;
    std::string to;
  };

  // Where the log ended when the ranges were taken. A message that is then outside them and has no
  // hold must never get one.
  Position as_of{};
  HashMap<QueueId, QueueRange> queues;

  KeyRange holding_rows;
  std::function<Result<std::optional<wire::Hold>>(std::string_view key, std::string_view value)>
      hold_in_row;

  // Rows that no decision will ask for again.
  std::vector<KeyRange> obsolete_rows;

  // The part of `range` that is needed. If none is, it is empty and at the end.
  [[nodiscard]] QueueRange Within(QueueRange range) const;
};

struct Survey {
  Extent extent;
  uint64_t file_bytes = 0;
  uint64_t live_bytes = 0;  // An estimate, but 0 only if nothing is needed.
  size_t holds = 0;         // Counted only if it is mostly dead.
  bool indexed = false;     // Whether the indexes still have rows for it.

  // Rewriting then gains at least twice what it writes, and more than a block.
  [[nodiscard]] bool MostlyDead() const { return 3 * live_bytes + kBlockBytes < file_bytes; }
};

// Of the extents that end by `bound`, in order. Fails rather than trust an index that does not
// account for every needed message.
Result<std::vector<Survey>> SurveyExtents(const Needs& needs, Position bound,
                                          const Segments& segments, const Database& index,
                                          const Database& tables);

// The one that holds `position`, or null.
template <typename Surveys>
auto* SurveyOf(Surveys& surveys, Position position) {
  const auto found = std::ranges::upper_bound(surveys, position, {},
                                              [](const Survey& each) { return each.extent.end; });
  return found != surveys.end() && found->extent.base <= position ? &*found : nullptr;
}

Status ForEachHold(const Needs& needs, const Database& tables,
                   const std::function<void(const wire::Hold&)>& visit);

}  // namespace settle::store
