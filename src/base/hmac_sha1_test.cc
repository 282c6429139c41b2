#include "base/hmac_sha1.h"

#include <gtest/gtest.h>
#include <openssl/hmac.h>

namespace settle {
namespace {

TEST(HmacSha1, AgreesWithOpenSslAroundEveryEdgeOfABlock) {
  std::string letters;
  for (int count = 0; count < 140; ++count) letters += static_cast<char>(count * 37);
  for (const int key_size : {0, 1, 63, 64, 65, 140}) {
    const HmacSha1 key(letters.substr(0, key_size));
    for (size_t size = 0; size <= letters.size(); ++size) {
      HmacSha1::Digest expected{};
      HMAC(EVP_sha1(), letters.data(), key_size, reinterpret_cast<unsigned char*>(letters.data()),
           size, reinterpret_cast<unsigned char*>(expected.data()), nullptr);
      const std::string_view text(letters.data(), size);
      ASSERT_EQ(key.Of({text.substr(0, size / 3), text.substr(size / 3)}), expected)
          << key_size << ", " << size;
    }
  }
}

}  // namespace
}  // namespace settle
