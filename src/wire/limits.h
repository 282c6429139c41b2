#pragma once

#include <string_view>

#include "base/result.h"
#include "base/units.h"

// What the broker takes, for it and for clients to check.
namespace settle::wire {

constexpr size_t kMaxBodyBytes = 4 * kMiB;

// It is short of the wire's limit by more than the broker and a retry can add.
constexpr size_t kMaxSentPropertiesBytes = 32'000;

// Fails with kBadMessage.
Status CheckBody(std::string_view body);

// For a topic or a group, which `kind` names. Fails with kInvalid.
Status CheckName(std::string_view kind, std::string_view name, size_t max_bytes);

}  // namespace settle::wire
