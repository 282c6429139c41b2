#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/hash_map.h"
#include "base/ids.h"
#include "base/time.h"
#include "store/database.h"

namespace settle::store {

// The offsets from `begin` up to but excluding `end`.
struct QueueRange {
  QueueId queue;
  QueueOffset begin = 0;
  QueueOffset end = 0;
};

// Where one message of a queue is. Along a queue, neither position nor time ever decreases.
struct IndexEntry {
  Position position{};
  WallTime stored_at;
  uint32_t size = 0;  // Of the whole record.
  uint32_t tag_hash = 0;
};

// Consecutive entries of one queue.
struct IndexRun {
  QueueOffset first = 0;
  std::vector<IndexEntry> entries;

  // The entries from `offset` on; none if that one is not here.
  [[nodiscard]] std::span<const IndexEntry> From(QueueOffset offset) const {
    if (offset < first || offset >= first + std::ssize(entries)) return {};
    return std::span(entries).subspan(offset - first);
  }
};

using IndexRuns = HashMap<QueueId, IndexRun>;

// The entries that no checkpoint has saved yet. Only the loop's thread may use it.
class RecentIndex {
 public:
  // `offset` follows the last one added for this queue, unless that one has been trimmed.
  void Add(QueueId queue, QueueOffset offset, const IndexEntry& entry);

  // Some or all of the entries from `offset` on; none if that one is not here.
  [[nodiscard]] std::span<const IndexEntry> From(QueueId queue, QueueOffset offset) const;

  // Those entries from `begin` up to `end` that are here. If there are none, it starts at `end`.
  [[nodiscard]] IndexRun Copy(QueueId queue, QueueOffset begin, QueueOffset end) const;

  // The queue's runs, oldest first. Either may be null.
  [[nodiscard]] std::array<const IndexRun*, 2> RunsOf(QueueId queue) const;

  // How many of the queue's messages are at `position` or later.
  [[nodiscard]] int64_t CountFrom(QueueId queue, Position position) const;

  // How many entries were added since the last Freeze().
  [[nodiscard]] size_t added() const { return added_; }

  // As for Tables: the result is for another thread to save.
  std::shared_ptr<const IndexRuns> Freeze();
  void DropFrozen() { frozen_.reset(); }

 private:
  std::shared_ptr<const IndexRuns> frozen_;
  IndexRuns growing_;
  size_t added_ = 0;
};

// All older entries, packed a hundred or so to a row of the index database. Every call blocks; any
// thread may use it.
class SavedIndex {
 public:
  // Given entries and the offset of the first; returns whether it wants those that follow.
  using Visit = std::function<bool(QueueOffset, std::span<const IndexEntry>)>;

  explicit SavedIndex(Database& database) : database_(database) {}

  static void AddRows(const IndexRuns& runs, RowChanges& rows);

  // Visits entries from `offset` on. Fails with kCorrupt if that one is not here.
  Status Scan(QueueId queue, QueueOffset offset, const Visit& visit,
              Patience patience = Patience::kBlock) const;

  [[nodiscard]] Result<IndexEntry> At(QueueId queue, QueueOffset offset) const;

  // Adds the removal of each row that ends in the range. Requires: all before its end is trimmed.
  Status AddRemovals(const QueueRange& range, RowChanges& rows) const;

 private:
  Database& database_;
};

// For a fault that only a new index can cure.
tl::unexpected<Error> NeedsRebuild(std::string_view why);

}  // namespace settle::store
