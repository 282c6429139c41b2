#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace settle {

// Names one record for ever. Later records have greater positions.
enum class Position : uint64_t {};

// One leader's term of office. A node on its own stays in the first.
enum class Epoch : uint32_t {};

// Given out in order and never reused, so a name that is deleted and made again starts afresh.
enum class TopicId : uint32_t {};
enum class GroupId : uint32_t {};

// A message's place in its queue: 0, 1, 2 and so on.
using QueueOffset = int64_t;

template <typename Enum>
constexpr std::underlying_type_t<Enum> Raw(Enum value) {
  return static_cast<std::underlying_type_t<Enum>>(value);
}

constexpr Position operator+(Position position, uint64_t bytes) {
  return Position{Raw(position) + bytes};
}
constexpr uint64_t operator-(Position later, Position earlier) { return Raw(later) - Raw(earlier); }

struct QueueId {
  TopicId topic{};
  int32_t number = 0;

  friend auto operator<=>(const QueueId&, const QueueId&) = default;

  // NOLINTNEXTLINE(readability-identifier-naming): the name that Boost's containers look for.
  friend size_t hash_value(QueueId queue) {
    return size_t{Raw(queue.topic)} << 32 | static_cast<uint32_t>(queue.number);
  }
};

}  // namespace settle
