#pragma once

#include <algorithm>
#include <array>
#include <chrono>

#include "base/time.h"

namespace settle::outbox {

using Stopwatch = std::chrono::steady_clock;
using Instant = Stopwatch::time_point;

// How often to look at a table. Polling costs the application's commits nothing, where NOTIFY or a
// trigger would; it is quick while rows are coming, and slow when they are not.
class Pace {
 public:
  void FoundRows(Instant now) { found_at_ = now; }

  // `waste` is what it spent on finding nothing new.
  void Swept(Instant now, Stopwatch::duration waste) {
    swept_at_ = now;
    wastes_[sweeps_++ % wastes_.size()] = waste;
  }

  [[nodiscard]] bool IsBusy(Instant now) const { return now - found_at_ < 500ms; }
  [[nodiscard]] Duration Pause(Instant now) const { return IsBusy(now) ? 4ms : 50ms; }

  // Sweeps may waste a twentieth of the time while rows are coming, and far less otherwise.
  [[nodiscard]] bool IsSweepDue(Instant now) const {
    // One slow sweep says more about the machine than about the table.
    const Stopwatch::duration waste = std::ranges::min(wastes_);
    const Stopwatch::duration at_leisure = std::min<Stopwatch::duration>(200 * waste, 10s);
    return now - swept_at_ >= 20 * waste && (IsBusy(now) || now - swept_at_ >= at_leisure);
  }

 private:
  Instant found_at_;
  Instant swept_at_;
  std::array<Stopwatch::duration, 3> wastes_{};
  size_t sweeps_ = 0;
};

}  // namespace settle::outbox
