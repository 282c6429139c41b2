#pragma once

#include <functional>
#include <string_view>

#include "node/ledger.h"

namespace settle::node {

// Finds the time before which an inbox row of the group named is of no more use: every message that
// can still reach the group, by a rewind, a retry or a person's doing, was first sent over a key
// window after it. It reads all the timers and parked entries, so it is for occasional use. `done`
// may be called at once, and must wait at the gate.
void FindHorizon(Ledger& ledger, std::string_view name,
                 std::function<void(const Result<WallTime>&)> done);

}  // namespace settle::node
