#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace settle::wire {

// The queue for the messages with this ordering key. For an ASCII key it is the one that Java's
// SelectMessageQueueByHash picks, so a key keeps its order whichever way it is sent.
inline int32_t QueueOfKey(std::string_view key, int32_t queues) {
  uint32_t hash = 0;
  for (const unsigned char letter : key) hash = (hash * 31) + letter;
  return std::abs(static_cast<int32_t>(hash) % queues);
}

}  // namespace settle::wire
