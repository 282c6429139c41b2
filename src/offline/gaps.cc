#include "offline/gaps.h"

#include "base/times.h"
#include "broker/retention.h"

namespace settle::offline {

GapFinder::GapFinder(const broker::State& state, QueueOffset broker::Queue::* start)
    : state_(state) {
  for (const broker::Topic& topic : state.topics.all()) {
    for (int32_t number = 0; const broker::Queue& queue : topic.queues) {
      const QueueId id{topic.id, number++};
      next_[id] = {.queue = id, .begin = queue.*start, .from = queue.front};
    }
  }
}

void GapFinder::Meet(const wire::StoredMessage& stored) {
  const wire::Message& message = stored.message;
  Gap* gap = stored.queued ? FindIn(next_, stored.queue()) : nullptr;
  if (gap == nullptr || message.offset < gap->begin) return;
  if (message.offset > gap->begin) {
    gaps_.push_back({gap->queue, gap->begin, message.offset, gap->from, message.position,
                     gap->after, message.stored_at});
  }
  *gap = {.queue = gap->queue,
          .begin = message.offset + 1,
          .from = message.position + 1,
          .after = message.stored_at};
}

void GapFinder::Finish(Position to) {
  for (const auto& [queue, gap] : next_) {
    const QueueOffset end = state_.QueueAt(queue).end;
    if (gap.begin < end)
      gaps_.push_back({queue, gap.begin, end, gap.from, to, gap.after, state_.last_stored_at});
  }
}

std::string Describe(const broker::State& state, const Gap& gap) {
  std::string groups;
  for (const broker::Group& group : state.groups.all()) {
    if (broker::OldestNeededBy(state, group, gap.queue).value_or(gap.end) >= gap.end) continue;
    groups.append(groups.empty() ? "" : ", ").append(group.config.name);
  }
  return fmt::format(
      "topic {}, queue {}, offsets {} to {}, stored {}up to {}; {}",
      state.topics.At(gap.queue.topic).config.name, gap.queue.number, gap.begin, gap.end - 1,
      gap.after == WallTime() ? "" : "from " + TimeText(gap.after) + " ", TimeText(gap.before),
      groups.empty() ? "no group was waiting for them" : "not finished by " + groups);
}

}  // namespace settle::offline
