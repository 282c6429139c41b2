#include "once/fields.h"

#include <algorithm>

#include "base/durations.h"
#include "base/text.h"
#include "base/utf8.h"

namespace settle::once {

Status CheckSize(std::string_view field, std::string_view bytes, size_t least, size_t most) {
  if (bytes.size() >= least && bytes.size() <= most) return {};
  return Fail(Code::kInvalid, "field '{}' is {} bytes; it must be {} to {}", field, bytes.size(),
              least, most);
}

Status CheckText(std::string_view field, std::string_view text, size_t most_bytes) {
  SETTLE_TRY(CheckSize(field, text, 0, most_bytes));
  const auto is_control = [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; };
  if (std::ranges::none_of(text, is_control) && IsUtf8(text)) return {};
  return Fail(Code::kInvalid, "field '{}' is {}; it must be UTF-8 with no control characters",
              field, Quoted(text));
}

Status CheckName(std::string_view field, std::string_view name, size_t most_bytes) {
  SETTLE_TRY(CheckSize(field, name, 1, most_bytes));
  return CheckText(field, name, most_bytes);
}

Status CheckDuration(std::string_view field, Duration value, Duration least, Duration most) {
  if (value >= least && value <= most) return {};
  return Fail(Code::kInvalid, "field '{}' is {}ms; it must be from {} to {}", field, value.count(),
              DurationText(least), DurationText(most));
}

}  // namespace settle::once
