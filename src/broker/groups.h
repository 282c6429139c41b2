#pragma once

#include <optional>
#include <string_view>

#include "broker/audit.h"
#include "broker/decision.h"
#include "wire/heartbeat.h"

namespace settle::broker {

// Fails with kNoGroup.
Result<const Group*> FindGroup(const State& state, std::string_view name);

// Finds a consumer group, or creates it on first use.
Result<const Group*> UseGroup(const Decision& decision, std::string_view name);

// Creates or alters a group.
Result<const Group*> SaveGroup(const Decision& decision, const GroupConfig& config);

// Deletes a group with its offsets, leases and waiting retries. Its retry and dead-letter topics
// and its parked entries stay. Succeeds if there is no such group.
Status DeleteGroup(const Decision& decision, std::string_view name);

// Fails with kForbidden if an operator has stopped the group from reading in this way.
Status CheckMayRead(const Group& group, bool broadcast);

// Records what a member wants, if that is news, and creates the topic on first use.
Status Subscribe(const Decision& decision, const Group& group,
                 const wire::Subscription& subscription, const wire::Heartbeat::Consumer& member);

// Sets whether members that ask the server for queues read the topic by lease. Creates the group
// and the topic on first use, and leaves an audit row.
Status SetConsumeMode(const Decision& decision, std::string_view group_name,
                      std::string_view topic_name, bool by_lease, const Signature& by);

// The one in the log, or null.
const wire::Subscription* SubscriptionTo(const Group& group, TopicId topic);

bool HasFilter(const Group& group, TopicId topic, const wire::Subscription& filter);

// For a receiver that is no member, and so has no heartbeat. The group's first one gives it its
// filter. Fails with kConflict if `wanted` differs from that, unless it is to `replace` it.
Status KeepToOneFilter(const Decision& decision, const Group& group, const Topic& topic,
                       wire::Subscription wanted, bool replace);

// Whether it is a callback, or got its filter from such a receiver.
bool ReadsWithoutMembers(const Group& group, TopicId topic);

// Whether the group gets this topic's messages, and so their retries, by lease.
bool ReadsByLease(const Group& group, TopicId topic);

// Where a group with no stored offset starts, or nothing if its own start policy decides.
std::optional<QueueOffset> StartOfNewGroup(const State& state, const Rules& rules, QueueId id);

}  // namespace settle::broker
