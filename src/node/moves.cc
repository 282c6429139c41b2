#include "node/moves.h"

#include <set>

#include "broker/groups.h"

namespace settle::node {

Moves::Moves(Ledger& ledger, const Offsets& offsets, const Sessions& sessions)
    : ledger_(ledger), offsets_(offsets), sessions_(sessions) {
  ledger.Watch(*this);
}

Status Moves::TellBroadcasters(std::string_view group, std::string_view topic,
                               const QueueOffsets& offsets) const {
  if (sessions_.MembersOf(group).empty()) {
    return Fail(Code::kConflict,
                "group '{}' consumes by broadcast, so its members keep their own offsets, and none "
                "is online",
                group);
  }
  for (const Member& member : sessions_.MembersOf(group)) {
    member.peer->NotifyMoved(group, topic, offsets);
  }
  return {};
}

void Moves::OnChange(const broker::Change& change, Position /*position*/) {
  const auto* committed = std::get_if<broker::OffsetsCommitted>(&change);
  if (committed == nullptr) return;
  std::set<std::pair<GroupId, TopicId>> moved;
  for (const broker::OffsetCommit& commit : committed->commits) {
    if (commit.imposed && commit.rewound) moved.emplace(commit.group, commit.queue.topic);
  }
  for (const auto& [group, topic] : moved) {
    moves_.push_back({ledger_.clock().Mono() + kTimeToPull, group, topic});
  }
}

void Moves::Tick() {
  for (; !moves_.empty() && moves_.front().tell_at <= ledger_.clock().Mono(); moves_.pop_front()) {
    ledger_.gate().After([this, move = moves_.front()] { TellIfUnheard(move); });
  }
}

void Moves::TellIfUnheard(const Move& move) const {
  const broker::Group* group = ledger_.state().groups.Find(move.group);
  const broker::Topic* topic = ledger_.state().topics.Find(move.topic);
  if (group == nullptr || topic == nullptr || broker::ReadsByLease(*group, move.topic)) return;
  for (const Member& member : sessions_.MembersOf(group->config.name)) {
    if (!member.pushes() || !member.interests.contains(topic->config.name)) continue;
    QueueOffsets unheard;
    for (int32_t number = 0; number < topic->config.read_queues; ++number) {
      const QueueId queue{move.topic, number};
      const std::optional<QueueOffset> imposed = offsets_.Imposed(*group, queue);
      const std::string* holder = FindIn(group->lock_holders, queue);
      const bool may_own = holder == nullptr || *holder == member.client_id;
      if (imposed && may_own && !offsets_.IsAnnounced(move.group, queue)) unheard[queue] = *imposed;
    }
    if (!unheard.empty()) member.peer->NotifyMoved(group->config.name, topic->config.name, unheard);
  }
}

}  // namespace settle::node
