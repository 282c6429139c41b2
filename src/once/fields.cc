#include "once/fields.h"

#include <boost/locale/utf.hpp>

#include "base/durations.h"
#include "base/text.h"

namespace settle::once {
namespace {

bool IsPlainText(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (const char* next = text.begin(); next != text.end();) {
    const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
    if (!utf::is_valid_codepoint(letter) || letter < 0x20 || letter == 0x7f) return false;
  }
  return true;
}

}  // namespace

Status CheckSize(std::string_view field, std::string_view bytes, size_t least, size_t most) {
  if (bytes.size() >= least && bytes.size() <= most) return {};
  return Fail(Code::kInvalid, "field '{}' is {} bytes; it must be {} to {}", field, bytes.size(),
              least, most);
}

Status CheckName(std::string_view field, std::string_view name, size_t most_bytes) {
  SETTLE_TRY(CheckSize(field, name, 1, most_bytes));
  if (IsPlainText(name)) return {};
  return Fail(Code::kInvalid, "field '{}' is {}; it must be UTF-8 with no control characters",
              field, Quoted(name));
}

Status CheckDuration(std::string_view field, Duration value, Duration least, Duration most) {
  if (value >= least && value <= most) return {};
  return Fail(Code::kInvalid, "field '{}' is {}ms; it must be from {} to {}", field, value.count(),
              DurationText(least), DurationText(most));
}

}  // namespace settle::once
