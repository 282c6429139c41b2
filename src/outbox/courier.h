#pragma once

#include <optional>
#include <vector>

#include "outbox/known_rows.h"
#include "outbox/node_link.h"
#include "outbox/table.h"

namespace settle::outbox {

// New rows on their way to the node.
struct Batch {
  std::vector<broker::SourceRow> messages;
  std::vector<KnownRows::Row> rows;
};

// Takes batches to the node, one at a time, and writes to the table what has come of them.
class Courier {
 public:
  // If the source `marks`, the node says when each row is finished. Otherwise it is when sent.
  Courier(Table& table, NodeLink& node, KnownRows& known, bool marks, uint64_t& sent_count)
      : table_(table), node_(node), known_(known), marks_(marks), sent_count_(sent_count) {}

  // Waits for the batch before, and sends what that leaves of this one.
  Status Launch(Batch batch);

  // Waits for the batch under way, if there is one.
  Status Land();

  // Deletes the rows that have landed. A commit costs the application's own commits something, so
  // unless `at_once`, this waits for there to be many, or for a while.
  Status DeleteSent(bool at_once);
  [[nodiscard]] bool HasUndeleted() const { return !undeleted_.empty(); }

  // Applies those that the node has queued. Returns whether a parked row was let go.
  // Requires: no row that has been read is yet to be launched, or to land.
  Result<bool> ApplyWriteBacks();

  // Since when the first row of the last batch has waited, until that has landed.
  [[nodiscard]] std::optional<WallTime> oldest() const { return oldest_; }

 private:
  Table& table_;
  NodeLink& node_;
  KnownRows& known_;
  bool marks_;
  uint64_t& sent_count_;

  std::optional<Answer<NodeLink::Fates>> fates_;  // Of the batch under way,
  std::vector<KnownRows::Row> rows_;              // whose rows and ids these are.
  std::vector<std::string> ids_;
  std::optional<WallTime> oldest_;
  boost::unordered_flat_set<uint64_t> just_held_up_;  // Ordering keys, by the last to land.

  std::vector<broker::WriteBack> undeleted_;
  MonoTime deleted_at_;
};

}  // namespace settle::outbox
