#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace settle::bench {

// Any number of latencies in a fixed amount of memory.
class Histogram {
 public:
  // Requires: `latency` is not negative.
  void Record(std::chrono::nanoseconds latency);
  void Add(const Histogram& other);

  // The latency that `fraction` of those recorded do not exceed: never too low, and less than 1%
  // too high. Zero if there are none.
  [[nodiscard]] std::chrono::nanoseconds Percentile(double fraction) const;
  [[nodiscard]] std::chrono::nanoseconds max() const { return std::chrono::nanoseconds(max_); }

 private:
  // Each power of two is split into 2^kPrecisionBits buckets.
  static constexpr size_t kPrecisionBits = 7;

  static size_t BucketOf(uint64_t value);
  static uint64_t LargestIn(size_t bucket);

  std::array<uint64_t, (64 - kPrecisionBits) << kPrecisionBits> counts_{};
  uint64_t total_ = 0;
  uint64_t max_ = 0;
};

}  // namespace settle::bench
