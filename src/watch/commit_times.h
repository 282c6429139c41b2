#pragma once

#include <chrono>
#include <deque>

#include "node/ledger.h"
#include "watch/histogram.h"

namespace settle::watch {

// How long records wait to commit. It reads the clock twice for a batch of the log, so each of a
// batch's messages counts as having waited as long as its first.
class CommitTimes final : private node::Ledger::Observer {
 public:
  static constexpr Duration kStalledAfter = 10s;

  explicit CommitTimes(node::Ledger& ledger);

  void Tick();

  // Of every message since the start.
  [[nodiscard]] const Histogram& messages() const { return messages_; }

  // For how long the oldest record of any kind has been waiting. It errs short.
  [[nodiscard]] Duration waiting() const;
  [[nodiscard]] bool stalled() const { return waiting() >= kStalledAfter; }

 private:
  // The ledger's clock has only milliseconds.
  using Stopwatch = std::chrono::steady_clock;

  struct Batch {
    node::Gate::Ticket ticket{};
    Stopwatch::time_point opened_at;
    uint64_t messages = 0;
  };

  void OnMessage(const wire::StoredMessage& stored) override;

  node::Gate& gate_;
  const Clock& clock_;
  std::deque<Batch> batches_;
  Histogram messages_;
  node::Gate::Ticket watched_{};
  MonoTime watched_since_;
};

}  // namespace settle::watch
