#pragma once

#include <string>
#include <vector>

#include "base/hash_map.h"
#include "broker/state.h"
#include "wire/stored_message.h"

namespace settle::offline {

// Offsets that a queue should have, and that no intact record has.
struct Gap {
  QueueId queue;
  QueueOffset begin = 0;
  QueueOffset end = 0;

  // They lay from the first of these positions up to the second, and were stored between the times.
  Position from{};
  Position to{};
  WallTime after;
  WallTime before;
};

// Follows each queue through the log.
class GapFinder {
 public:
  // Expects each queue from its `start`, which is Queue::begin or Queue::end.
  GapFinder(const broker::State& state, QueueOffset broker::Queue::* start);

  // Requires: messages come in the log's order.
  void Meet(const wire::StoredMessage& stored);

  // Adds what each queue still lacks of its end, once the log has been met up to `to`.
  void Finish(Position to);

  // In the order of their ends.
  [[nodiscard]] const std::vector<Gap>& gaps() const { return gaps_; }

 private:
  const broker::State& state_;
  HashMap<QueueId, Gap> next_;  // The gap that would start at each queue's next offset.
  std::vector<Gap> gaps_;
};

// Says which messages those are, and which groups had yet to finish them.
std::string Describe(const broker::State& state, const Gap& gap);

}  // namespace settle::offline
