#pragma once

#include <string_view>

#include "base/result.h"
#include "base/time.h"

namespace settle::http {

// Reads "oldest", "now", an age such as "2h", or a time that has passed. The first two give the
// ends of time, since a message that was stored in this very millisecond is not a new one.
Result<WallTime> ParseWhen(std::string_view field, std::string_view text, WallTime now);

}  // namespace settle::http
