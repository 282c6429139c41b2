#include "node/meter.h"

#include <algorithm>

#include "base/time.h"

namespace settle::node {

Meter::Seconds Meter::GrainOf(Seconds window) {
  if (window <= 1min) return kFinestGrain;
  return window <= 1h ? Seconds(5min) : Seconds(1h);
}

Meter::Seconds Meter::StartOf(Seconds window, Seconds now) {
  const Seconds start = std::max(now - window, 0s);
  return start - start % GrainOf(window);
}

Meter::Flow Meter::Over(Seconds window, Seconds now) const {
  const Seconds start = StartOf(window, now);
  Flow flow{.span = std::max(now - start, 1s)};
  for (const Period& period : periods_) {
    if (period.start >= start) flow.amount += period.amount;
  }
  return flow;
}

void Meter::OpenPeriod(Seconds now) {
  size_t kept = 0;
  for (Period period : periods_) {
    if (period.start < StartOf(24h, now)) continue;
    if (period.start < StartOf(1min, now)) period.start -= period.start % GrainOf(1h);
    if (period.start < StartOf(1h, now)) period.start -= period.start % GrainOf(24h);
    if (kept > 0 && periods_[kept - 1].start == period.start) {
      periods_[kept - 1].amount += period.amount;
    } else {
      periods_[kept++] = period;
    }
  }
  periods_.resize(kept);
  periods_.push_back({now - now % kFinestGrain});
}

}  // namespace settle::node
