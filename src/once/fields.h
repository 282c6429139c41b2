#pragma once

#include <string_view>

#include "base/result.h"
#include "base/time.h"

// Checks of what a caller gives. Each fails with kInvalid, and names the field.
namespace settle::once {

constexpr size_t kMaxNameBytes = 255;

Status CheckSize(std::string_view field, std::string_view bytes, size_t least, size_t most);

// UTF-8 with no control characters.
Status CheckText(std::string_view field, std::string_view text, size_t most_bytes);

// The same, but not empty.
Status CheckName(std::string_view field, std::string_view name, size_t most_bytes);

Status CheckDuration(std::string_view field, Duration value, Duration least, Duration most);

}  // namespace settle::once
