#pragma once

#include <memory>

#include "broker/changes.h"
#include "node/ledger.h"

namespace settle::node {

// Fires the broker's timers when they are due, in order. The timers are rows on disk; all that is
// kept here is a bound on the earliest.
class Timers final : private Ledger::Observer {
 public:
  explicit Timers(Ledger& ledger);

  void Tick();

 private:
  // The timers that one scan found due.
  struct Round;
  using RoundPtr = std::shared_ptr<Round>;

  void OnChange(const broker::Change& change, Position position) override;
  void OnScanned(Result<store::Rows> rows);
  void LoadMessages(const RoundPtr& round);
  void Fire(const broker::Decision& decision, Round& round,
            const Result<store::LoadedMessage>& message);
  void TryAgainLater(const Error& why);

  Ledger& ledger_;
  broker::TimerId earliest_;  // No timer is before this, but those in a round or that failed.
  bool in_round_ = false;
  std::optional<MonoTime> try_again_at_;
};

}  // namespace settle::node
