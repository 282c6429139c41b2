#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace settle {

// "1 message", or "2 messages". `many` is for a noun that takes more than an s.
template <typename Number>
std::string Counted(Number count, std::string_view one, std::string_view many = {}) {
  if (count == 1 || !many.empty()) return fmt::format("{} {}", count, count == 1 ? one : many);
  return fmt::format("{} {}s", count, one);
}

}  // namespace settle
