#include "base/utf8.h"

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

}  // namespace settle
