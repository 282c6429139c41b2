#pragma once

#include "broker/retention.h"
#include "node/ledger.h"
#include "node/offsets.h"
#include "node/sessions.h"

namespace settle::node {

// Ages the log, trims its queues and has it cleaned, in sweeps. A sweep notes what is needed, takes
// a checkpoint, cleans, and then trims for the next to clean. That checkpoint is also what leaves
// a lightly loaded broker little to replay.
class Retention final : private Ledger::Observer {
 public:
  Retention(Ledger& ledger, Offsets& offsets, const Sessions& sessions);

  void Tick();

  // Logs how long the broker has run.
  void RecordAge(const broker::Decision& decision) const;

 private:
  void OnChange(const broker::Change& change, Position position) override;
  void Sweep(const broker::Decision& decision);
  void FindCuts(std::vector<store::CutBounds> cuts);
  void Trim(const broker::Decision& decision, std::span<const store::Cut> cuts);
  void EndSweep(const Status& status);

  Ledger& ledger_;
  Offsets& offsets_;
  broker::IsOnline is_online_;
  MonoTime uptime_zero_;  // When the broker would have started, had it never stopped.
  Duration period_;
  MonoTime swept_at_;
  Duration sweep_took_{};
  bool sweeping_ = false;
  std::vector<broker::TrimBounds> bounds_;  // Of the sweep under way.
  bool has_trimmed_ = false;                // Since it last cleaned.
};

}  // namespace settle::node
