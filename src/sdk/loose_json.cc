#include "sdk/loose_json.h"

#include <algorithm>

namespace settle::sdk {
namespace {

// The size of the string that `text` starts with, quotes included.
size_t SizeOfString(std::string_view text) {
  size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

}  // namespace

std::string QuoteNumericKeys(std::string_view text) {
  std::string quoted;
  while (!text.empty()) {
    const size_t digits = text.find_first_not_of("-0123456789");
    const bool is_key = digits > 0 && digits < text.size() && text[digits] == ':';
    const std::string_view piece =
        text.substr(0, text[0] == '"' ? SizeOfString(text) : std::max<size_t>(digits, 1));
    const std::string_view quote = is_key ? "\"" : "";
    quoted.append(quote).append(piece).append(quote);
    text.remove_prefix(piece.size());
  }
  return quoted;
}

}  // namespace settle::sdk
