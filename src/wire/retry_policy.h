#pragma once

#include <vector>

#include "base/result.h"
#include "base/time.h"

namespace settle::wire {

class JsonObject;

// A customized policy is laid out like the delay levels, so the first retry takes its third entry.
constexpr ptrdiff_t kUnusedWaits = 2;

// A group's "groupRetryPolicy", as the wait before each retry. Empty for the default policy, which
// tools send whenever they are given no other.
Result<std::vector<Duration>> ReadRetryPolicy(const JsonObject& policy);

}  // namespace settle::wire
