#pragma once

#include "broker/rules.h"
#include "broker/state.h"
#include "store/survey.h"

namespace settle::node {

// What cleaning must keep, given the state as it is where the log ends at `as_of`.
store::Needs NeedsOf(const broker::State& state, const broker::Rules& rules, Position as_of);

}  // namespace settle::node
