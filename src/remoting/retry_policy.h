#pragma once

#include <vector>

#include "base/time.h"
#include "remoting/json.h"

namespace settle::remoting {

// GroupConfig::retry_schedule as a "groupRetryPolicy".
Json RetryPolicyJson(const std::vector<Duration>& schedule);

}  // namespace settle::remoting
