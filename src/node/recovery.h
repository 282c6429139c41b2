#pragma once

#include "base/result.h"
#include "broker/state.h"
#include "store/store.h"

namespace settle::node {

// Rebuilds the state and the tables from the newest checkpoint and the log after it, and readies
// the store for appends. It blocks.
Result<broker::State> Recover(store::Store& store);

}  // namespace settle::node
