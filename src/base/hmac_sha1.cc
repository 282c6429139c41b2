#include "base/hmac_sha1.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include "base/check.h"

namespace settle {
namespace {

EVP_MAC_CTX* NewHmacContext() {
  const std::unique_ptr<EVP_MAC, decltype(&EVP_MAC_free)> hmac(
      EVP_MAC_fetch(nullptr, OSSL_MAC_NAME_HMAC, nullptr), EVP_MAC_free);
  SETTLE_CHECK(hmac != nullptr);
  return EVP_MAC_CTX_new(hmac.get());
}

}  // namespace

HmacSha1::HmacSha1(std::string key)
    : key_(std::move(key)), context_(NewHmacContext(), EVP_MAC_CTX_free) {
  std::string digest = OSSL_DIGEST_NAME_SHA1;
  const std::array parameters = {
      OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
      OSSL_PARAM_construct_end()};
  SETTLE_CHECK(EVP_MAC_init(context_.get(), reinterpret_cast<const unsigned char*>(key_.data()),
                            key_.size(), parameters.data()) == 1);
}

HmacSha1::Digest HmacSha1::Of(std::initializer_list<std::string_view> parts) {
  // With no key, it starts again from the last one.
  SETTLE_CHECK(EVP_MAC_init(context_.get(), nullptr, 0, nullptr) == 1);
  for (const std::string_view part : parts) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(part.data());
    SETTLE_CHECK(EVP_MAC_update(context_.get(), bytes, part.size()) == 1);
  }
  Digest digest{};
  size_t size = 0;
  SETTLE_CHECK(EVP_MAC_final(context_.get(), reinterpret_cast<unsigned char*>(digest.data()), &size,
                             digest.size()) == 1);
  return digest;
}

}  // namespace settle
