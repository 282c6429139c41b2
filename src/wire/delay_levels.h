#pragma once

#include <array>

#include "base/time.h"

namespace settle::wire {

// The waits of RocketMQ's usual delay levels, from level 1.
constexpr std::array<Duration, 18> kDelayLevels = {1s,   5s,    10s,   30s,   1min, 2min,
                                                   3min, 4min,  5min,  6min,  7min, 8min,
                                                   9min, 10min, 20min, 30min, 1h,   2h};

}  // namespace settle::wire
