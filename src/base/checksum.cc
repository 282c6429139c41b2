#include "base/checksum.h"

#include <isa-l/crc.h>
#include <xxhash.h>

#include <climits>

#include "base/check.h"

namespace settle {

uint32_t Crc32c(std::string_view bytes, uint32_t seed) {
  SETTLE_CHECK(bytes.size() <= INT_MAX);
  // ISA-L does not write to the buffer, and leaves the two inversions to its caller.
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~seed);
}

uint32_t Crc32(std::string_view bytes) {
  return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

uint64_t Hash64(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::array<uint64_t, 2> Hash128(std::string_view bytes, uint64_t seed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
  return {hash.high64, hash.low64};
}

}  // namespace settle
