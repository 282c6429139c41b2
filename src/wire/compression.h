#pragma once

#include <string>

#include "base/result.h"
#include "base/units.h"
#include "wire/message.h"

namespace settle::wire {

// Stock clients check a body against their limit, 4 MiB by default, before they compress it.
constexpr size_t kMaxPlainBodyBytes = 32 * kMiB;

// The body as the application gave it: stock clients compress large ones with zlib, LZ4 or zstd.
// Fails with kBadMessage if it is damaged, or as soon as it inflates past `max_bytes`.
Result<std::string> PlainBody(const Message& message, size_t max_bytes = kMaxPlainBodyBytes);

}  // namespace settle::wire
