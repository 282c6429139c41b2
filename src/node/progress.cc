#include "node/progress.h"

#include <algorithm>

#include "broker/leases.h"
#include "node/one_by_one.h"

namespace settle::node {
namespace {

QueueProgress ProgressIn(const store::QueueRange& range, const Offsets& offsets,
                         const Traffic& traffic, const broker::Group& group) {
  const auto within = [&range](QueueOffset offset) {
    return std::clamp(offset, range.begin, range.end);
  };
  const QueueOffset offset = within(offsets.Find(group, range.queue).value_or(0));
  const broker::LeasedQueue* leased = FindIn(group.leases, range.queue);
  if (leased == nullptr) {
    const QueueOffset pulled = within(traffic.PulledTo(group.id, range.queue).value_or(0));
    return {range, offset, std::max(offset, pulled), range.end - offset};
  }
  const QueueOffset next = within(leased->next);
  return {range, offset, next, range.end - next + std::ssize(leased->open)};
}

}  // namespace

Holding HoldingOf(const broker::Topic& topic) {
  Holding holding;
  for (const broker::Queue& queue : topic.queues) {
    holding.messages += queue.end - queue.begin;
    holding.bytes += queue.bytes;
  }
  return holding;
}

std::vector<store::QueueRange> RangesOf(const Ledger& ledger, const broker::Topic& topic) {
  std::vector<store::QueueRange> ranges;
  const int32_t count = std::max(topic.config.read_queues, topic.config.write_queues);
  for (int32_t number = 0; number < count; ++number) {
    const QueueId queue{topic.id, number};
    const QueueOffset begin = topic.queues[number].begin;
    ranges.push_back({queue, begin, std::max(begin, ledger.CommittedEnd(queue))});
  }
  return ranges;
}

bool HasPlaceIn(const broker::Group& group, TopicId topic) {
  const broker::Reading* reading = FindIn(group.readings, topic);
  if (reading == nullptr || group.broadcast) return false;
  const auto first = group.progress.lower_bound({topic, 0});
  return reading->subscription || (first != group.progress.end() && first->first.topic == topic);
}

std::vector<const broker::Group*> ReadersOf(const broker::State& state, const Sessions& sessions,
                                            const broker::Topic& topic) {
  const auto subscribes = [&topic](const Member& member) {
    return member.interests.contains(topic.config.name);
  };
  std::vector<const broker::Group*> readers;
  for (const broker::Group& group : state.groups.all()) {
    if (HasPlaceIn(group, topic.id) ||
        std::ranges::any_of(sessions.MembersOf(group.config.name), subscribes)) {
      readers.push_back(&group);
    }
  }
  return readers;
}

std::vector<QueueProgress> ProgressOf(const Ledger& ledger, const Offsets& offsets,
                                      const Traffic& traffic, const broker::Group& group,
                                      const broker::Topic* topic) {
  const broker::State& state = ledger.state();
  std::vector<QueueProgress> all;
  const auto add = [&](TopicId id) {
    const broker::Topic& read = state.topics.At(id);
    for (const store::QueueRange& range : RangesOf(ledger, read)) {
      if (range.queue.number >= read.config.read_queues) break;
      all.push_back(ProgressIn(range, offsets, traffic, group));
    }
  };
  if (topic == nullptr) {
    for (const TopicId id : std::views::keys(group.readings)) {
      if (HasPlaceIn(group, id)) add(id);
    }
  } else if (!group.broadcast) {
    add(topic->id);
    if (const auto retries = broker::LeaseRetryQueue(state, group.id, topic->id)) {
      add(retries->topic);
    }
  }
  return all;
}

void FindStoreTimes(Ledger& ledger, std::vector<MessagePlace> places,
                    std::function<void(const Result<StoreTimes>&)> done) {
  using Times = OneByOne<std::optional<WallTime>>;
  const size_t count = places.size();
  auto get = [&ledger, places = std::move(places)](size_t index, const Times::Give& give) {
    const MessagePlace place = places[index];
    const auto exists = [&ledger, place] {
      const broker::Queue* queue = ledger.state().FindQueue(place.queue);
      return queue != nullptr && place.offset >= queue->begin && place.offset < queue->end;
    };
    if (!exists()) return give(std::nullopt);
    ledger.store().messages().Describe(place.queue, place.offset,
                                       [give, exists](const Result<store::IndexEntry>& entry) {
                                         if (entry) return give(entry->stored_at);
                                         // It may have been trimmed while it was being read.
                                         exists() ? give(Fail(entry.error())) : give(std::nullopt);
                                       });
  };
  Times::Run(count, std::move(get), std::move(done));
}

std::optional<MessagePlace> OldestMessage(const Ledger& ledger) {
  std::optional<MessagePlace> oldest;
  Position front{};
  for (const broker::Topic& topic : ledger.state().topics.all()) {
    for (int32_t number = 0; number < std::ssize(topic.queues); ++number) {
      const broker::Queue& queue = topic.queues[number];
      if (queue.begin == queue.end || (oldest && queue.front >= front)) continue;
      if (queue.begin >= ledger.CommittedEnd({topic.id, number})) continue;
      oldest = {{topic.id, number}, queue.begin};
      front = queue.front;
    }
  }
  return oldest;
}

}  // namespace settle::node
