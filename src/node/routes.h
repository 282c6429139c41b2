#pragma once

#include "broker/rules.h"
#include "broker/state.h"

namespace settle::node {

// What clients are told of a topic. Asking creates nothing, but a name that first use would create
// already has its route, so no client has to wait for one.
Result<broker::TopicConfig> RouteOf(const broker::State& state, const broker::Rules& rules,
                                    std::string_view topic);

}  // namespace settle::node
