#include "watch/histogram.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace settle::watch {

void Histogram::Add(Seconds time, uint64_t count) {
  counts.at(std::ranges::lower_bound(kBounds, time.count()) - kBounds.begin()) += count;
  sum += time * count;
}

Histogram Histogram::Since(const Histogram& earlier) const {
  Histogram added{.sum = sum - earlier.sum};
  std::ranges::transform(counts, earlier.counts, added.counts.begin(), std::minus());
  return added;
}

std::optional<Seconds> Histogram::Quantile(double share) const {
  const uint64_t total = std::reduce(counts.begin(), counts.end());
  if (total == 0) return std::nullopt;
  double rank = share * static_cast<double>(total);
  double lower = 0;
  for (size_t bucket = 0; const double upper : kBounds) {
    const auto count = static_cast<double>(counts.at(bucket++));
    if (count > 0 && rank <= count) return Seconds(std::lerp(lower, upper, rank / count));
    rank -= count;
    lower = upper;
  }
  return Seconds(lower);
}

}  // namespace settle::watch
