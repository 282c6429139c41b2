#include "base/hmac_sha1.h"

#include <openssl/sha.h>

#include <algorithm>
#include <utility>

// OpenSSL 3's own HMAC allocates and wipes two contexts for each text, which adds a third to the
// cost of signing a send. Its older calls let a context be copied by value.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace settle {
namespace {

HmacSha1::Digest FinishSha1(SHA_CTX context, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) SHA1_Update(&context, part.data(), part.size());
  HmacSha1::Digest digest{};
  SHA1_Final(reinterpret_cast<unsigned char*>(digest.data()), &context);
  return digest;
}

// As in RFC 2104.
SHA_CTX StartWithKey(std::string_view key, char pad) {
  SHA_CTX context;
  SHA1_Init(&context);
  std::array<char, SHA_CBLOCK> block{};
  if (key.size() > block.size()) {
    std::ranges::copy(FinishSha1(context, {key}), block.begin());
  } else {
    std::ranges::copy(key, block.begin());
  }
  for (char& byte : block) byte = static_cast<char>(byte ^ pad);
  SHA1_Update(&context, block.data(), block.size());
  return context;
}

}  // namespace

#pragma GCC diagnostic pop

struct HmacSha1::Starts {
  SHA_CTX inner;
  SHA_CTX outer;
};

HmacSha1::HmacSha1(std::string key)
    : key_(std::move(key)),
      starts_(
          std::make_shared<Starts>(Starts{StartWithKey(key_, 0x36), StartWithKey(key_, 0x5c)})) {}

HmacSha1::Digest HmacSha1::Of(std::initializer_list<std::string_view> parts) const {
  const Digest inner = FinishSha1(starts_->inner, parts);
  return FinishSha1(starts_->outer, {{inner.data(), inner.size()}});
}

}  // namespace settle
