#include "bench/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace settle::bench {

size_t Histogram::BucketOf(uint64_t value) {
  const size_t dropped_bits = std::bit_width(value >> (kPrecisionBits + 1));
  return (dropped_bits << kPrecisionBits) + (value >> dropped_bits);
}

uint64_t Histogram::LargestIn(size_t bucket) {
  const size_t dropped_bits = std::max<size_t>(bucket >> kPrecisionBits, 1) - 1;
  const uint64_t kept_bits = bucket - (dropped_bits << kPrecisionBits);
  return ((kept_bits + 1) << dropped_bits) - 1;
}

void Histogram::Record(std::chrono::nanoseconds latency) {
  const auto value = static_cast<uint64_t>(latency.count());
  ++counts_.at(BucketOf(value));
  ++total_;
  max_ = std::max(max_, value);
}

void Histogram::Add(const Histogram& other) {
  for (size_t bucket = 0; bucket < counts_.size(); ++bucket)
    counts_[bucket] += other.counts_[bucket];
  total_ += other.total_;
  max_ = std::max(max_, other.max_);
}

std::chrono::nanoseconds Histogram::Percentile(double fraction) const {
  const auto rank = static_cast<uint64_t>(std::ceil(fraction * static_cast<double>(total_)));
  uint64_t seen = 0;
  for (size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    seen += counts_[bucket];
    if (seen >= rank) return std::chrono::nanoseconds(std::min(LargestIn(bucket), max_));
  }
  return max();
}

}  // namespace settle::bench
