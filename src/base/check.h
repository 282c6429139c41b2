#pragma once

#include <source_location>

namespace settle {

[[noreturn]] void CheckFailed(const char* condition,
                              std::source_location where = std::source_location::current());

}  // namespace settle

// Stops the process, in every build, if an invariant is broken. Never for bad input.
#define SETTLE_CHECK(condition) ((condition) ? void() : ::settle::CheckFailed(#condition))
