#pragma once

#include <tl/expected.hpp>

#include <cstdint>
#include <string>

// Settle throws nothing. Whatever can fail returns its value, or an Error.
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
  kMismatch,           // The key has been used already, for something else.
  kForbidden,          // Not permitted.
  kUnsupported,        // Not something that Settle does.
  kUnavailable,        // Nothing was done; the same request may work later.
  kUnknownOutcome,     // No answer came, so it may or may not have been done.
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

}  // namespace settle
