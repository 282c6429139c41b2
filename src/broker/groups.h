#pragma once

#include <optional>
#include <string_view>

#include "base/result.h"
#include "broker/decision.h"

namespace settle::broker {

// Finds a consumer group, or creates it on first use.
Result<const Group*> UseGroup(const Decision& decision, std::string_view name);

// Records what a member wants, if that is news, and creates the topic on first use.
Status Subscribe(const Decision& decision, const Group& group,
                 const wire::Subscription& subscription, bool broadcast);

// Where a group with no stored offset starts, or nothing if its own start policy decides.
std::optional<QueueOffset> StartOfNewGroup(const State& state, const Rules& rules, QueueId id);

}  // namespace settle::broker
