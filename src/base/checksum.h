#pragma once

#include <cstdint>
#include <string_view>

namespace settle {

// CRC-32C, which guards what Settle stores. Passing one call's result as the next one's `seed`
// gives the checksum of the two pieces joined.
uint32_t Crc32c(std::string_view bytes, uint32_t seed = 0);

// The CRC-32 of zlib, which RocketMQ clients check bodies against.
uint32_t Crc32(std::string_view bytes);

}  // namespace settle
