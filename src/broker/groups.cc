#include "broker/groups.h"

#include <algorithm>

#include "base/text.h"
#include "broker/filter.h"
#include "broker/names.h"
#include "broker/retention.h"
#include "broker/topics.h"

namespace settle::broker {
namespace {

Status CheckRetryPolicy(const GroupConfig& config) {
  if (config.max_retries < 0) return Fail(Code::kInvalid, "the limit on retries is negative");
  const auto in_range = [](Duration wait) { return wait >= 0ms && wait <= kMaxDelay; };
  if (config.retry_schedule.size() > kMaxRetrySteps ||
      !std::ranges::all_of(config.retry_schedule, in_range)) {
    return Fail(Code::kInvalid, "a retry schedule has up to {} waits, each of up to {} days",
                kMaxRetrySteps, kMaxDelay / 24h);
  }
  return {};
}

// Below that of any member's subscription, which therefore replaces it.
constexpr int64_t kVersionOfNoMember = -1;

// The language and the expression, with one spelling for "everything".
std::pair<std::string_view, std::string_view> FilterText(const wire::Subscription& subscription) {
  const std::string_view expression = Trim(subscription.expression);
  if (expression.empty() || expression == "*") return {wire::kTagLanguage, "*"};
  return {subscription.language, expression};
}

}  // namespace

Result<const Group*> FindGroup(const State& state, std::string_view name) {
  if (const Group* group = state.groups.Find(name)) return group;
  return Fail(Code::kNoGroup, "group {} does not exist", Quoted(name));
}

Result<const Group*> UseGroup(const Decision& decision, std::string_view name) {
  if (const Group* group = decision.state.groups.Find(name)) return group;
  SETTLE_TRY(CheckGroupName(name));
  if (!decision.rules.auto_create && !IsToolGroup(name)) {
    return Fail(Code::kNoGroup, "group '{}' does not exist, and auto_create is off", name);
  }
  return SaveGroup(decision, {.name = std::string(name)});
}

Result<const Group*> SaveGroup(const Decision& decision, const GroupConfig& config) {
  const Catalog<Group>& groups = decision.state.groups;
  SETTLE_TRY(CheckGroupName(config.name));
  SETTLE_TRY(CheckRetryPolicy(config));
  SETTLE_TRY(CheckAttributes(config.attributes));
  const Group* existing = groups.Find(config.name);
  if (existing == nullptr && groups.size() >= kMaxGroups) {
    return Fail(Code::kForbidden, "no room for group '{}': a broker holds at most {} groups",
                config.name, kMaxGroups);
  }
  const GroupId id = existing != nullptr ? existing->id : groups.next_id();
  if (existing == nullptr || existing->config != config) {
    decision.journal.Record(GroupSaved{id, config});
  }
  return &groups.At(id);
}

Status DeleteGroup(const Decision& decision, std::string_view name) {
  SETTLE_TRY(CheckGroupName(name));
  const Group* group = decision.state.groups.Find(name);
  if (group == nullptr) return {};
  std::vector<TopicId> own_topics;
  for (const TopicId read : std::views::keys(group->readings)) {
    if (IsLeaseRetryTopic(decision.state.topics.At(read).config.name)) own_topics.push_back(read);
  }
  decision.journal.Record(GroupDeleted{group->id});
  for (const TopicId topic : own_topics) decision.journal.Record(TopicDeleted{topic});
  return {};
}

Status CheckMayRead(const Group& group, bool broadcast) {
  const GroupConfig& config = group.config;
  if (!config.enabled) return Fail(Code::kForbidden, "group '{}' is disabled", config.name);
  if (group.callback) return Fail(Code::kForbidden, "group '{}' is a callback", config.name);
  if (broadcast && !config.may_broadcast) {
    return Fail(Code::kForbidden, "group '{}' may not consume by broadcast", config.name);
  }
  return {};
}

Status Subscribe(const Decision& decision, const Group& group,
                 const wire::Subscription& subscription, const wire::Heartbeat::Consumer& member) {
  const bool broadcast = member.broadcast;
  if (group.callback) return CheckMayRead(group, broadcast);
  SETTLE_ASSIGN(const Topic* topic, UseTopic(decision, subscription.topic));
  const Reading* reading = FindIn(group.readings, topic->id);
  if (reading == nullptr || !reading->subscription ||
      reading->subscription->version < subscription.version || reading->broadcast != broadcast) {
    SETTLE_TRY(CompileFilter(subscription.language, subscription.expression));
    decision.journal.Record(
        Subscribed{group.id, topic->id, subscription, broadcast, member.by_lease});
  }
  return {};
}

Status SetConsumeMode(const Decision& decision, std::string_view group_name,
                      std::string_view topic_name, bool by_lease, const Signature& by) {
  if (GroupOfRetryTopic(topic_name)) {
    return Fail(Code::kForbidden, "a retry topic is always pulled");
  }
  SETTLE_ASSIGN(const Group* group, UseGroup(decision, group_name));
  SETTLE_ASSIGN(const Topic* topic, UseTopic(decision, topic_name));
  decision.journal.Record(ConsumeModeSet{group->id, topic->id, by_lease});
  Audit(decision, by, Action::kChangeGroup, group->config.name,
        fmt::format("reads topic '{}' by {}", topic_name, by_lease ? "POP" : "PULL"));
  return {};
}

const wire::Subscription* SubscriptionTo(const Group& group, TopicId topic) {
  const Reading* reading = FindIn(group.readings, topic);
  return reading != nullptr && reading->subscription ? &*reading->subscription : nullptr;
}

bool HasFilter(const Group& group, TopicId topic, const wire::Subscription& filter) {
  const wire::Subscription* present = SubscriptionTo(group, topic);
  return present != nullptr && FilterText(*present) == FilterText(filter);
}

Status KeepToOneFilter(const Decision& decision, const Group& group, const Topic& topic,
                       wire::Subscription wanted, bool replace) {
  if (HasFilter(group, topic.id, wanted)) return {};
  const wire::Subscription* present = SubscriptionTo(group, topic.id);
  if (present != nullptr && !replace) {
    return Fail(Code::kConflict,
                "group '{}' reads topic '{}' with the filter {}, and each filter would pass over "
                "what only the other wants; use another group, or set 'replace_filter'",
                group.config.name, topic.config.name, Quoted(FilterText(*present).second));
  }
  wanted.topic = topic.config.name;
  wanted.version = kVersionOfNoMember;
  decision.journal.Record(Subscribed{group.id, topic.id, std::move(wanted)});
  return {};
}

bool ReadsWithoutMembers(const Group& group, TopicId topic) {
  const wire::Subscription* subscription = SubscriptionTo(group, topic);
  return group.callback || (subscription != nullptr && subscription->version == kVersionOfNoMember);
}

bool ReadsByLease(const Group& group, TopicId topic) {
  const auto leased = group.leases.lower_bound({topic, 0});
  if (leased != group.leases.end() && leased->first.topic == topic) return true;
  if (ReadsWithoutMembers(group, topic)) return true;
  const Reading* reading = FindIn(group.readings, topic);
  return reading != nullptr &&
         (reading->by_lease || reading->subscribed_by_lease || !reading->subscription);
}

// RocketMQ answers 0 while a queue's first message is probably still in memory, and programs that
// send before they start their consumer depend on it. This is that rule, with a fixed size.
std::optional<QueueOffset> StartOfNewGroup(const State& state, const Rules& rules, QueueId id) {
  const Queue& queue = state.QueueAt(id);
  const bool young = queue.begin == 0 && state.last_message - queue.front < rules.young_queue_bytes;
  if (queue.end == 0 || young) return 0;
  const bool relayed = state.topics.At(id.topic).relayed;
  if (relayed && QueuesAwaitingGroup(state).contains(id)) return queue.begin;
  return std::nullopt;
}

}  // namespace settle::broker
