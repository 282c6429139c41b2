#include "base/utf8.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/nowide/utf/utf.hpp>
#include <simdjson.h>

namespace settle {

bool IsUtf8(std::string_view bytes) { return simdjson::validate_utf8(bytes); }

size_t Utf8Prefix(std::string_view bytes) {
  namespace utf = boost::nowide::utf;
  for (const char* next = bytes.begin(); next != bytes.end();) {
    const char* start = next;
    const utf::code_point point = utf::utf_traits<char>::decode(next, bytes.end());
    if (point == utf::illegal || point == utf::incomplete) return start - bytes.begin();
  }
  return bytes.size();
}

std::string ValidUtf8(std::string text) {
  if (IsUtf8(text)) return text;
  std::string mended;
  for (std::string_view rest = text;;) {
    const size_t valid = Utf8Prefix(rest);
    mended += rest.substr(0, valid);
    if (valid == rest.size()) return mended;
    mended += "\uFFFD";
    rest.remove_prefix(valid + 1);
  }
}

Result<std::string> DecodeText(std::string_view bytes) {
  std::string text(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  if (text.find('\0') != std::string::npos) {
    return Fail(Code::kInvalid, "it has zero bytes, as UTF-16 has: save it as UTF-8");
  }
  // Replacing is slow even where there is nothing to replace.
  const auto replace = [&text](std::string_view from, std::string_view to) {
    if (text.find(from) != std::string::npos) boost::replace_all(text, from, to);
  };
  replace("\r\n", "\n");
  replace("\r", "\n");
  replace("\n\xEF\xBB\xBF", "\n");  // Where files were joined.
  return text;
}

}  // namespace settle
