#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace settle {

// CRC-32C, which guards what Settle stores. Passing one call's result as the next one's `seed`
// gives the checksum of the two pieces joined.
uint32_t Crc32c(std::string_view bytes, uint32_t seed = 0);

// The CRC-32 of zlib, which RocketMQ clients check bodies against.
uint32_t Crc32(std::string_view bytes);

// XXH3, for telling texts apart where no one gains by making two alike. Its values are stored.
uint64_t Hash64(std::string_view bytes, uint64_t seed = 0);
std::array<uint64_t, 2> Hash128(std::string_view bytes, uint64_t seed = 0);

}  // namespace settle
