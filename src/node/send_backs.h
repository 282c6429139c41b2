#pragma once

#include <functional>

#include "broker/retries.h"
#include "node/ledger.h"
#include "node/offsets.h"

namespace settle::node {

// Fetches what broker::SendBack() needs, and has it decide. `done` must wait at the gate.
void SendBack(Ledger& ledger, Offsets& offsets, GroupId group, Position message,
              const broker::SendBackRequest& request, std::function<void(Status)> done);

}  // namespace settle::node
