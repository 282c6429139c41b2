#include "broker/groups.h"

#include "broker/names.h"
#include "broker/topics.h"

namespace settle::broker {

Result<const Group*> UseGroup(const Decision& decision, std::string_view name) {
  const Catalog<Group>& groups = decision.state.groups;
  if (const Group* group = groups.Find(name)) return group;
  SETTLE_TRY(CheckGroupName(name));
  if (!decision.rules.auto_create) {
    return Fail(Code::kNoGroup, "group '{}' does not exist, and auto_create is off", name);
  }
  if (groups.size() >= kMaxGroups) {
    return Fail(Code::kForbidden, "no room for group '{}': a broker holds at most {} groups", name,
                kMaxGroups);
  }
  const GroupId id = groups.next_id();
  decision.journal.Record(GroupSaved{id, {.name = std::string(name)}});
  return &groups.At(id);
}

Status Subscribe(const Decision& decision, const Group& group,
                 const wire::Subscription& subscription, bool broadcast) {
  SETTLE_ASSIGN(const Topic* topic, UseTopic(decision, subscription.topic));
  const wire::Subscription* known = FindIn(group.subscriptions, topic->id);
  if (known == nullptr || known->version < subscription.version || group.broadcast != broadcast) {
    decision.journal.Record(Subscribed{group.id, topic->id, subscription, broadcast});
  }
  return {};
}

// RocketMQ answers 0 while a queue's first message is probably still in memory, and programs that
// send before they start their consumer depend on it. This is that rule, with a fixed size.
std::optional<QueueOffset> StartOfNewGroup(const State& state, const Rules& rules, QueueId id) {
  const Queue& queue = state.QueueAt(id);
  const bool young =
      queue.begin == 0 && state.last_message - queue.first_position < rules.young_queue_bytes;
  if (queue.end == 0 || young) return 0;
  return std::nullopt;
}

}  // namespace settle::broker
