#include "base/base64.h"

#include <openssl/evp.h>

#include "base/units.h"

namespace settle {

std::string ToBase64(std::string_view bytes) {
  std::string text((RoundUp(bytes.size(), 3) / 3 * 4) + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

std::optional<std::string> FromBase64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()),
                                   static_cast<int>(text.size()));
  // OpenSSL decodes padding as zeros, wherever it stands.
  const int padding = text.ends_with("==") ? 2 : static_cast<int>(text.ends_with('='));
  if (size < padding) return std::nullopt;
  bytes.resize(size - padding);
  return ToBase64(bytes) == text ? std::optional(bytes) : std::nullopt;
}

}  // namespace settle
