#include "migrate/properties_file.h"

#include <boost/nowide/utf/convert.hpp>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "base/utf8.h"

namespace settle::migrate {
namespace {

constexpr std::string_view kBlanks = " \t\f";

void SkipBlanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
}

// Without its indent or its end.
std::string_view TakeLine(std::string_view& text) {
  SkipBlanks(text);
  return TakeUntil(text, "\n");
}

bool IsContinued(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

// Takes \uXXXX for as long as there are any, since one character may need two.
Result<std::string> TakeUnicodeEscapes(std::string_view& text) {
  std::u16string units;
  for (; text.starts_with("\\u"); text.remove_prefix(6)) {
    const std::string_view digits = text.substr(2, 4);
    uint16_t unit = 0;
    if (std::from_chars(digits.begin(), digits.end(), unit, 16).ptr - digits.begin() != 4) {
      return Fail(Code::kInvalid, R"(\u lacks its four hex digits; in a path, write \\ or /)");
    }
    units += static_cast<char16_t>(unit);
  }
  return boost::nowide::utf::convert_string<char>(units.data(), units.data() + units.size());
}

// Takes text, and undoes its escapes, up to the first of `ends` that is not escaped.
Result<std::string> TakeEscaped(std::string_view& text, std::string_view ends) {
  constexpr std::string_view kLetters = "tnrf";
  constexpr std::string_view kControls = "\t\n\r\f";
  std::string taken;
  while (!text.empty() && ends.find(text[0]) == std::string_view::npos) {
    if (text.starts_with("\\u")) {
      SETTLE_ASSIGN(const std::string letters, TakeUnicodeEscapes(text));
      taken += letters;
    } else if (text[0] == '\\' && text.size() > 1) {
      const size_t control = kLetters.find(text[1]);
      taken += control != std::string_view::npos ? kControls[control] : text[1];
      text.remove_prefix(2);
    } else {
      taken += text[0];
      text.remove_prefix(1);
    }
  }
  return taken;
}

Result<Property> ReadProperty(std::string_view text, int line) {
  SETTLE_ASSIGN(std::string key, TakeEscaped(text, "=: \t\f"));
  SkipBlanks(text);
  if (text.starts_with('=') || text.starts_with(':')) text.remove_prefix(1);
  SkipBlanks(text);
  SETTLE_ASSIGN(std::string value, TakeEscaped(text, ""));
  return Property{std::move(key), std::move(value), line};
}

}  // namespace

Result<std::vector<Property>> ReadProperties(std::string_view bytes) {
  SETTLE_ASSIGN(const std::string text, DecodeText(bytes));
  std::vector<Property> properties;
  int lines = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const int first = ++lines;
    std::string_view line = TakeLine(rest);
    if (line.starts_with('#') || line.starts_with('!')) continue;
    std::string whole;
    for (; IsContinued(line); line = TakeLine(rest), ++lines)
      whole += line.substr(0, line.size() - 1);
    whole += line;
    if (whole.empty()) continue;
    Result<Property> property = ReadProperty(whole, first);
    if (!property) return Fail(Code::kInvalid, "line {}: {}", first, property.error().message);
    properties.push_back(std::move(*property));
  }
  return properties;
}

}  // namespace settle::migrate
