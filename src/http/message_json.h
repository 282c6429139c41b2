#pragma once

#include "base/units.h"
#include "http/json.h"
#include "wire/message.h"

namespace settle::http {

// Twice what stock clients will compress, unless they are told otherwise.
constexpr size_t kMaxShownBodyBytes = 8 * kMiB;

// The message as its sender made it. Adds the size of the body that it shows to `body_bytes`.
json::object MessageJson(const wire::Message& message, size_t& body_bytes);

}  // namespace settle::http
