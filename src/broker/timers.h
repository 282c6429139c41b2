#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"
#include "broker/decision.h"

// Everything that must happen later is a timer: a row that refers to one stored message.

namespace settle::broker {

constexpr int32_t kMaxDelayLevel = 18;

// Requires: level >= 1. Those past the last count as the last.
Duration DelayOfLevel(int32_t level);

TimerId SetTimer(const Decision& decision, WallTime due, Timer timer);

// Reads a row of the timer table.
Result<Timer> DecodeTimer(std::string_view row);

// Does what a due timer is for, and ends it. `stored` is the timer's message. On failure the timer
// stays set.
Status FireTimer(const Decision& decision, TimerId id, const Timer& timer,
                 const wire::StoredMessage& stored);

}  // namespace settle::broker
