#pragma once

#include <fmt/core.h>
#include <tl/expected.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace settle {

// What kind of thing went wrong. Each front end turns these into its own protocol's codes.
enum class Code : uint8_t {
  kInvalid,            // A malformed request, argument or setting.
  kBadMessage,         // A message that breaks a limit or a rule.
  kBadFilter,          // A subscription expression that cannot be used.
  kNotFound,           // No such message, file or entry.
  kNoTopic,            // No such topic.
  kNoGroup,            // No such consumer group.
  kNoSubscription,     // The server does not know what this consumer wants.
  kStaleSubscription,  // The consumer has changed what it wants, and has not yet said how.
  kConflict,           // Too late, or at odds with an earlier decision.
  kForbidden,          // Not permitted.
  kUnsupported,        // Not something that Settle does.
  kUnavailable,        // Nothing was done; the same request may work later.
  kBusy,               // Nothing was done; wait for the disk and ask again. Never sent to clients.
  kNoSpace,            // The disk is full.
  kIo,                 // The operating system reported a failure.
  kCorrupt,            // Stored data is damaged.
};

struct Error {
  Code code;
  std::string message;  // For a person: names the cause and, where known, the cure.
};

template <typename T>
using Result = tl::expected<T, Error>;
using Status = Result<void>;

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
