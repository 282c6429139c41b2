#pragma once

#include <cstdint>
#include <string_view>

#include "base/checksum.h"
#include "wire/message.h"

namespace settle::wire {

// What queue indexes keep of a tag. It is stored, so it must never change.
inline uint32_t TagHash(std::string_view tag) { return Crc32c(tag); }

// Chooses the messages that a reader gets. Immutable, so any thread may use it.
class MessageFilter {
 public:
  virtual ~MessageFilter() = default;

  // False only if no message with such a tag can match, which saves reading it.
  [[nodiscard]] virtual bool MayMatch(uint32_t tag_hash) const = 0;

  [[nodiscard]] virtual bool Matches(const Message& message) const = 0;
};

}  // namespace settle::wire
