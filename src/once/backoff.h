#pragma once

#include <algorithm>
#include <chrono>
#include <random>
#include <thread>

#include "base/time.h"

namespace settle::once {

// Pauses that double from a millisecond, at random so that rivals drift apart.
class Backoff {
 public:
  void Pause(Duration at_most = kLongest) {
    thread_local std::minstd_rand random(std::random_device{}());
    const std::chrono::microseconds pause(
        std::uniform_int_distribution(ceiling_.count() / 2, ceiling_.count())(random));
    std::this_thread::sleep_for(std::min<std::chrono::microseconds>(pause, at_most));
    ceiling_ = std::min<std::chrono::microseconds>(ceiling_ * 2, kLongest);
  }

 private:
  static constexpr Duration kLongest = 100ms;
  std::chrono::microseconds ceiling_ = 1ms;
};

}  // namespace settle::once
