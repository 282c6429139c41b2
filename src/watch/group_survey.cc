#include "watch/group_survey.h"

#include <algorithm>

#include "broker/names.h"

namespace settle::watch {

void GroupSurvey::Tick() {
  constexpr size_t kQueuesPerMillisecond = 3;
  constexpr size_t kQueuesPerTick = kQueuesPerMillisecond * node::Node::kTickPeriod.count();
  const MonoTime now = node_.ledger.clock().Mono();
  if (reading_ || now < due_at_) return;

  const auto& groups = node_.ledger.state().groups.contents().items;
  std::vector<Unread> unknown;
  size_t queues = 0;
  for (auto next = groups.upper_bound(examined_); next != groups.end(); ++next) {
    examined_ = next->first;
    queues += 1 + Examine(next->second, unknown);
    if (queues >= kQueuesPerTick) break;
  }
  // Only a group of very many queues has to be paid off over several ticks.
  due_at_ = now + Duration(queues / kQueuesPerMillisecond) - node::Node::kTickPeriod;
  ReadTimes(std::move(unknown));
}

size_t GroupSurvey::Examine(const broker::Group& group, std::vector<Unread>& unknown) {
  if (broker::IsToolGroup(group.config.name)) return 0;
  const size_t index = present_.groups.size();
  present_.groups.push_back(
      {.id = group.id, .name = group.config.name, .trouble = LikeliestFinding(node_, group)});
  const auto queues = ProgressOf(node_.ledger, node_.offsets, node_.traffic, group, nullptr);
  for (const node::QueueProgress& queue : queues) {
    if (queue.lag == 0) continue;
    present_.groups[index].lag += queue.lag;
    const Unread unread{index, {queue.range.queue, queue.offset}};
    const WallTime* known = FindIn(last_.stored_at, std::pair(queue.range.queue, queue.offset));
    known != nullptr ? Note(unread, *known) : unknown.push_back(unread);
  }
  return queues.size();
}

void GroupSurvey::ReadTimes(std::vector<Unread> unknown) {
  std::vector<node::MessagePlace> places(unknown.size());
  std::ranges::transform(unknown, places.begin(), &Unread::place);
  reading_ = true;
  FindStoreTimes(node_.ledger, std::move(places),
                 [this, unknown = std::move(unknown)](const Result<node::StoreTimes>& times) {
                   reading_ = false;
                   // If the index cannot be read, consumers fail too, and that is logged.
                   for (size_t index = 0; times && index < times->size(); ++index) {
                     if (const auto& time = (*times)[index]) Note(unknown[index], *time);
                   }
                   EndRoundIfDone();
                 });
}

void GroupSurvey::Note(const Unread& unread, WallTime stored_at) {
  present_.stored_at[{unread.place.queue, unread.place.offset}] = stored_at;
  Duration& wait = present_.groups[unread.group].wait;
  wait = std::max(wait, node_.ledger.clock().Wall() - stored_at);
}

void GroupSurvey::EndRoundIfDone() {
  const auto& groups = node_.ledger.state().groups.contents().items;
  if (groups.upper_bound(examined_) != groups.end()) return;
  last_ = std::exchange(present_, {});
  examined_ = {};
  due_at_ += 1s;
}

}  // namespace settle::watch
