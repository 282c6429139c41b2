#pragma once

#include <cstdint>

namespace settle {

// What the free space on the disk allows. Reads, acknowledgements and admin changes always go on.
enum class Headroom : uint8_t {
  kEnough,
  kNoSends,   // Stored messages may still be copied, as when a timer fires.
  kNoCopies,  // Only small records.
};

}  // namespace settle
