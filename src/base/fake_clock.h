#pragma once

#include "base/time.h"

namespace settle {

class FakeClock final : public Clock {
 public:
  [[nodiscard]] WallTime Wall() const override { return wall_; }
  [[nodiscard]] MonoTime Mono() const override { return mono_; }

  void Advance(Duration time) {
    wall_ += time;
    mono_ += time;
  }

  // Sets the calendar forward or back, while no time passes.
  void Leap(Duration step) { wall_ += step; }

 private:
  WallTime wall_ = FromMillis(1'800'000'000'000);
  MonoTime mono_{1h};
};

}  // namespace settle
