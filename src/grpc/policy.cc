#include "grpc/policy.h"

#include "broker/timers.h"
#include "grpc/client.h"
#include "grpc/values.h"

namespace settle::grpc {

const broker::GroupConfig& ConfigOfGroup(const Call& call, std::string_view name) {
  static const broker::GroupConfig kUsual;
  const broker::Group* group = call.node().ledger.state().groups.Find(name);
  return group != nullptr ? group->config : kUsual;
}

bool ReadsInOrder(const Call& call, const broker::GroupConfig& group) {
  return group.orderly || call.client().wants_order();
}

// As in RocketMQ, these clients start from the first delay level, and classic ones from the third.
std::vector<Duration> WaitsOf(const broker::GroupConfig& group) {
  std::vector<Duration> waits = group.retry_schedule;
  for (int32_t level = 1; group.retry_schedule.empty() && level <= broker::kMaxDelayLevel;
       ++level) {
    waits.push_back(broker::DelayOfLevel(level));
  }
  // They ask for it as an invisible time. The broker makes up the rest.
  for (Duration& wait : waits) wait = std::min(wait, broker::kMaxLeaseTime);
  return waits;
}

// Some clients cut the wait short, and none knows to skip the last.
Duration WaitAfterFailure(const broker::GroupConfig& group, int32_t failures, Duration asked) {
  if (failures >= group.max_retries) return 0ms;
  const std::vector<Duration> waits = WaitsOf(group);
  return std::max(asked, waits[std::min<size_t>(failures, waits.size() - 1)]);
}

// Programs look for these words.
Outcome<Duration> InvisibleTimeOf(const v2::Time& asked, Duration least) {
  const Duration time = DurationOf(asked);
  if (time >= least && time <= broker::kMaxLeaseTime) return time;
  return Refuse(v2::ILLEGAL_INVISIBLE_TIME, "the invisibleTime is too {}: it must be {} to {} ms",
                time < least ? "small" : "large", least.count(), broker::kMaxLeaseTime.count());
}

}  // namespace settle::grpc
