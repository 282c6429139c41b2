#include "http_client/request.h"

#include <fmt/core.h>
#include <strings.h>

#include <cctype>

namespace settle::http_client {

std::string_view Reply::FindHeader(std::string_view name) const {
  for (const Header& header : headers) {
    if (header.name.size() == name.size() &&
        ::strncasecmp(header.name.data(), name.data(), name.size()) == 0) {
      return header.value;
    }
  }
  return {};
}

std::string PercentEncoded(std::string_view text, std::string_view also_plain) {
  constexpr std::string_view kUnreserved = "-._~";
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if ((byte < 0x80 && std::isalnum(byte) != 0) ||
        kUnreserved.find(letter) != std::string_view::npos ||
        also_plain.find(letter) != std::string_view::npos) {
      encoded += letter;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

}  // namespace settle::http_client
