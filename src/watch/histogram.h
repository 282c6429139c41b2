#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>

namespace settle::watch {

using Seconds = std::chrono::duration<double>;

// Counts times in buckets, as Prometheus does.
struct Histogram {
  // The most seconds of each bucket. One more takes the rest.
  static constexpr auto kBounds =
      std::to_array({0.00005, 0.0001, 0.00015, 0.0002, 0.0003, 0.0005, 0.0007, 0.001, 0.0015,
                     0.002,   0.003,  0.005,   0.007,  0.01,   0.015,  0.02,   0.03,  0.05,
                     0.07,    0.1,    0.2,     0.5,    1.0,    2.0,    5.0,    10.0});

  void Add(Seconds time, uint64_t count);

  // What has been added since it was `earlier`.
  [[nodiscard]] Histogram Since(const Histogram& earlier) const;

  // The time within which `share` of them were, up to the last bound. Nothing if it is empty.
  [[nodiscard]] std::optional<Seconds> Quantile(double share) const;

  std::array<uint64_t, kBounds.size() + 1> counts{};
  Seconds sum{};
};

}  // namespace settle::watch
