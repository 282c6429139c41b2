#pragma once

#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/time.h"

namespace settle::callback {

// The wait before each retry. A message is parked when it has used them all.
struct Schedule {
  std::vector<Duration> waits;
  bool jitter = false;  // Whether each is to be stretched a little, at random.
};

// From a list such as "1s,5s,1m", or the name of a preset. Empty text means "standard".
Result<Schedule> ParseSchedule(std::string_view text);

}  // namespace settle::callback
