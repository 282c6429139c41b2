#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

// Times as in RFC 3339: "2027-01-04T14:30:00.250Z".
namespace settle {

constexpr std::string_view kTimeForm = "a time such as 2027-01-04T14:30:00Z";

std::string TimeText(WallTime time);

// The fraction is optional, and the offset is not.
std::optional<WallTime> ParseTime(std::string_view text);

}  // namespace settle
