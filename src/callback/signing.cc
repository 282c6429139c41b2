#include "callback/signing.h"

#include "base/base64.h"
#include "base/secrets.h"
#include "base/units.h"

namespace settle::callback {
namespace {

constexpr std::string_view kSecretPrefix = "whsec_";
constexpr size_t kNewSecretBytes = 32;
constexpr size_t kMaxSecretBytes = 256;

std::optional<std::string> FromUnpaddedBase64(std::string_view text) {
  std::string padded(text);
  padded.resize(RoundUp(text.size(), 4), '=');
  return FromBase64(padded);
}

}  // namespace

std::string NewSecret() {
  return std::string(kSecretPrefix) + ToBase64(RandomBytes(kNewSecretBytes));
}

Result<std::vector<std::string>> KeysOf(std::string_view secret) {
  if (secret.empty() || secret.size() > kMaxSecretBytes) {
    return Fail(Code::kInvalid, "must be 1 to {} bytes long", kMaxSecretBytes);
  }
  std::vector<std::string> keys;
  if (secret.starts_with(kSecretPrefix)) {
    secret.remove_prefix(kSecretPrefix.size());
  } else {
    keys.emplace_back(secret);
  }
  if (auto key = FromUnpaddedBase64(secret); key && !key->empty()) keys.push_back(std::move(*key));
  if (keys.empty()) return Fail(Code::kInvalid, "must have base64 after {}", kSecretPrefix);
  return keys;
}

std::string Sign(std::span<const std::string> keys, std::string_view id, std::string_view timestamp,
                 std::string_view body) {
  const std::string content = fmt::format("{}.{}.{}", id, timestamp, body);
  std::string signatures;
  for (const std::string& key : keys) {
    signatures += signatures.empty() ? "v1," : " v1,";
    signatures += ToBase64(HmacSha256(key, content));
  }
  return signatures;
}

}  // namespace settle::callback
