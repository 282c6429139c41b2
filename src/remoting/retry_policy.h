#pragma once

#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "remoting/json.h"

namespace settle::wire {
class JsonObject;
}  // namespace settle::wire

// A group's "groupRetryPolicy", to and from GroupConfig::retry_schedule.
namespace settle::remoting {

// Empty for the default policy, which tools send whenever they are given no other.
Result<std::vector<Duration>> ReadRetryPolicy(const wire::JsonObject& policy);

Json RetryPolicyJson(const std::vector<Duration>& schedule);

}  // namespace settle::remoting
