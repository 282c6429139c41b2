#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

namespace settle {

// For error messages.
constexpr std::string_view kDurationForms =
    "a whole number and a unit, such as 500ms, 30s, 10m, 72h or 14d, up to 36500d";

std::optional<Duration> ParseDuration(std::string_view text);

// In the largest unit that loses nothing.
std::string DurationText(Duration time);

}  // namespace settle
