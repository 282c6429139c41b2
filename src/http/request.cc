#include "http/request.h"

#include <algorithm>

namespace settle::http {

std::optional<std::string_view> Request::FindHeader(std::string_view name) const {
  for (const Header& header : headers) {
    if (EqualIgnoringCase(header.name, name)) return header.value;
  }
  return std::nullopt;
}

size_t Request::CountHeaders(std::string_view name) const {
  return std::ranges::count_if(
      headers, [name](const Header& header) { return EqualIgnoringCase(header.name, name); });
}

bool EqualIgnoringCase(std::string_view left, std::string_view right) {
  const auto lower = [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  };
  return std::ranges::equal(left, right, {}, lower, lower);
}

}  // namespace settle::http
