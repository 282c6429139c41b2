#pragma once

#include <chrono>
#include <thread>

#include "base/time.h"

namespace settle::test {

// Enough for a machine that is busy with other tests.
constexpr Duration kPatience = 120s;

// Whether condition() came true in time: ASSERT_TRUE(Await([&] { return got == 3; })).
template <typename Condition>
[[nodiscard]] bool Await(Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(10ms);
  }
  return true;
}

}  // namespace settle::test
