#pragma once

#include <fmt/core.h>

#include <utility>

#include "settle/result.h"

namespace settle {

// Converts to any failed Result.
template <typename... Args>
[[nodiscard]] tl::unexpected<Error> Fail(Code code, fmt::format_string<Args...> format,
                                         Args&&... args) {
  return tl::unexpected<Error>({code, fmt::format(format, std::forward<Args>(args)...)});
}

[[nodiscard]] inline tl::unexpected<Error> Fail(Error error) {
  return tl::unexpected<Error>(std::move(error));
}

}  // namespace settle

// Returns from the enclosing function if `result` failed.
#define SETTLE_TRY(result)                                        \
  do {                                                            \
    if (auto settle_tried = (result); !settle_tried) [[unlikely]] \
      return ::settle::Fail(std::move(settle_tried.error()));     \
  } while (false)

// SETTLE_ASSIGN(auto file, disk.Open(path)) assigns the value, or returns the failure.
#define SETTLE_ASSIGN(target, result) \
  SETTLE_ASSIGN_THROUGH(SETTLE_JOIN(settle_result_, __COUNTER__), target, result)

// NOLINTBEGIN(bugprone-macro-parentheses): `name` and `target` are declared here.
#define SETTLE_ASSIGN_THROUGH(name, target, result) \
  auto name = (result);                             \
  if (!name) [[unlikely]]                           \
    return ::settle::Fail(std::move(name.error())); \
  target = std::move(*name)
// NOLINTEND(bugprone-macro-parentheses)

#define SETTLE_JOIN(left, right) SETTLE_JOIN_EXPANDED(left, right)
#define SETTLE_JOIN_EXPANDED(left, right) left##right
