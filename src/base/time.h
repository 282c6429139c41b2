#pragma once

#include <chrono>
#include <cstdint>

namespace settle {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

using Duration = std::chrono::milliseconds;

// Calendar time, which may jump either way. For timestamps, and for times that clients name.
using WallTime = std::chrono::sys_time<Duration>;

// Time that only moves forward, and means nothing after a restart. For timeouts.
using MonoTime = std::chrono::time_point<std::chrono::steady_clock, Duration>;

constexpr int64_t ToMillis(WallTime time) { return time.time_since_epoch().count(); }
constexpr WallTime FromMillis(int64_t millis) { return WallTime(Duration(millis)); }

class Clock {
 public:
  virtual ~Clock() = default;
  [[nodiscard]] virtual WallTime Wall() const = 0;
  [[nodiscard]] virtual MonoTime Mono() const = 0;
};

class SystemClock final : public Clock {
 public:
  [[nodiscard]] WallTime Wall() const override {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now());
  }
  [[nodiscard]] MonoTime Mono() const override {
    return std::chrono::floor<Duration>(std::chrono::steady_clock::now());
  }
};

}  // namespace settle
