#pragma once

#include <functional>

#include "outbox/courier.h"
#include "outbox/pace.h"

namespace settle::outbox {

// Finds a table's new rows, for as long as one session lasts.
//
// A sweep reads every pending row from the start, so it finds those that commit late. Usually each
// poll is one. If many rows stay pending, sweeps are spaced out, with glances at the table's end in
// between. No row is found only by a glance.
class Poller {
 public:
  // `between_pages` says whether to go on.
  Poller(Table& table, NodeLink& node, bool marks, uint64_t& sent_count,
         std::function<bool()> between_pages)
      : table_(table),
        node_(node),
        marks_(marks),
        between_pages_(std::move(between_pages)),
        courier_(table, node, known_, marks, sent_count) {}

  // Returns how long to pause before the next. It may be called again after a failure.
  Result<Duration> Poll();

  // Leaves no sent row for another relay to send again.
  Status Finish();

  [[nodiscard]] size_t parked() const { return known_.parked(); }
  [[nodiscard]] std::optional<WallTime> oldest() const;

  // Something wrong with the table that stops only some of its rows.
  [[nodiscard]] const Status& oddity() const { return oddity_; }

 private:
  Status Find();
  Status Sweep();
  Status Glance();
  Status Tidy();

  // Sends the new rows in `range`. Returns whether it reached the end.
  Result<bool> Pass(Range& range);

  // Adds one page's new rows to `batch`. Returns whether there may be more.
  Result<bool> ReadPage(Range& range, Batch& batch, std::vector<Datum>* keys_instead = nullptr);
  Status Dispatch(Batch batch);
  Status ApplyWriteBacks();

  Table& table_;
  NodeLink& node_;
  bool marks_;
  std::function<bool()> between_pages_;
  KnownRows known_;
  Courier courier_;
  Pace pace_;

  Status oddity_;
  bool must_sweep_ = true;
  bool has_more_ = false;
  std::optional<Place> end_;  // Where glances start.
  Stopwatch::duration waste_{};
  Instant asked_at_;  // For write-backs.
  Instant settled_at_;
};

}  // namespace settle::outbox
