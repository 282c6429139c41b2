#include "base/checksum.h"

#include <gtest/gtest.h>

namespace settle {
namespace {

TEST(Checksum, MatchesThePublishedValues) {
  EXPECT_EQ(Crc32c("123456789"), 0xE3069283);
  EXPECT_EQ(Crc32c(std::string(32, '\0')), 0x8A9136AA);
  EXPECT_EQ(Crc32c({}), 0U);
  EXPECT_EQ(Crc32("123456789"), 0xCBF43926);
  EXPECT_EQ(Crc32({}), 0U);
}

TEST(Checksum, ContinuesFromASeedWhereverTheBytesAreSplit) {
  std::string bytes;
  for (int i = 0; i < 400; ++i) bytes += std::to_string(i);
  for (size_t at = 0; at <= bytes.size(); ++at) {
    ASSERT_EQ(Crc32c(bytes.substr(at), Crc32c(bytes.substr(0, at))), Crc32c(bytes)) << at;
  }
}

}  // namespace
}  // namespace settle
