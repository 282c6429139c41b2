#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "broker/rules.h"
#include "broker/state.h"

// The topics that operators see. Those in which leased messages come back are not among them. Some
// that hold nothing are, because tools find brokers and groups by them.
namespace settle::node {

std::vector<std::string> ListTopics(const broker::State& state, const broker::Rules& rules);

// The names that RocketMQ's tools should not take for a user's topics. Some may not exist.
std::vector<std::string> SystemTopics(const broker::Rules& rules);

// Unlike a route, this fails with kNoTopic for a name that only first use would create.
Result<broker::TopicConfig> ListedConfig(const broker::State& state, const broker::Rules& rules,
                                         std::string_view topic);

// Null unless it is stored, and an operator may see it.
const broker::Topic* FindListed(const broker::State& state, std::string_view topic);

}  // namespace settle::node
