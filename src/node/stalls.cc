#include "node/stalls.h"

#include "broker/retention.h"

namespace settle::node {

Stalls::Stalls(Ledger& ledger, const Sessions& sessions) : ledger_(ledger), sessions_(sessions) {
  ledger.Watch(*this);
}

std::optional<Duration> Stalls::StalledFor(GroupId group, QueueId queue, QueueOffset offset) const {
  const Stall* stall = FindIn(stalls_, std::pair(group, queue));
  if (stall == nullptr || stall->offset != offset) return std::nullopt;
  return ledger_.clock().Mono() - stall->since;
}

void Stalls::OnChange(const broker::Change& change, Position /*position*/) {
  const auto* attempted = std::get_if<broker::Attempted>(&change);
  if (attempted == nullptr) return;
  if (attempted->attempt.succeeded) {
    failures_.erase(attempted->group);
  } else {
    Failures& failures = failures_[attempted->group];
    failures = {failures.in_a_row + 1, attempted->attempt};
  }
}

void Stalls::Tick() {
  if (ledger_.clock().Mono() - sampled_at_ < 2s) return;
  sampled_at_ = ledger_.clock().Mono();
  const broker::State& state = ledger_.state();
  ByQueue stalls;
  for (const broker::Group& group : state.groups.all()) {
    if (group.leases.empty() && sessions_.MembersOf(group.config.name).empty()) continue;
    for (const TopicId topic : std::views::keys(group.readings)) {
      Sample(group, state.topics.At(topic), stalls);
    }
  }
  stalls_ = std::move(stalls);
  erase_if(failures_, [long_ago = ledger_.clock().Wall() - 1h](const auto& entry) {
    return entry.second.last.started_at < long_ago;
  });
}

void Stalls::Sample(const broker::Group& group, const broker::Topic& topic, ByQueue& into) const {
  for (int32_t number = 0; number < topic.config.read_queues; ++number) {
    const QueueId id{topic.id, number};
    const broker::Queue& queue = topic.queues[number];
    if (queue.begin == queue.end) continue;
    const QueueOffset offset = OldestNeededBy(ledger_.state(), group, id).value_or(queue.end);
    if (offset >= queue.end) continue;
    const Stall* before = FindIn(stalls_, std::pair(group.id, id));
    const bool same = before != nullptr && before->offset == offset;
    into[{group.id, id}] = same ? *before : Stall{offset, sampled_at_};
  }
}

}  // namespace settle::node
