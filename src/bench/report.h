#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "bench/histogram.h"

namespace settle::bench {

using Stopwatch = std::chrono::steady_clock;

inline Duration FromSeconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

// What a workload measured. Only errors count refused requests.
struct Report {
  // From the first measured request to the last reply.
  std::chrono::duration<double> elapsed{};
  uint64_t messages = 0;
  uint64_t body_bytes = 0;
  Histogram latencies;  // One for each request, however many messages it carried.
  std::optional<std::chrono::duration<double>> cpu;  // Of this process, where that is the point.
  uint64_t errors = 0;
  std::string first_error;

  void CountError(std::string_view what);
  void Add(const Report& later);

  // Each requires that some time has elapsed. A megabyte is 10^6 bytes of bodies.
  [[nodiscard]] std::string ToText() const;
  [[nodiscard]] std::string ToJson() const;
};

}  // namespace settle::bench
