#pragma once

#include <span>
#include <string_view>

namespace settle::cli {

// The name in `known` that `typed` is the fewest edits from, ignoring case.
// Requires: `known` is not empty.
std::string_view Nearest(std::string_view typed, std::span<const std::string_view> known);

}  // namespace settle::cli
