#pragma once

#include <functional>

#include "node/ledger.h"

namespace settle::node {

// What a decision needs from the disk.
struct Inputs {
  std::vector<std::string> keys;
  Position message{};
};

struct Fetched {
  store::Rows rows;
  store::LoadedMessage message;
};

// Fetches the inputs, waits for room, and gives `done` what `decide` gives, or else the failure to
// fetch. Each of these steps may happen at once. `done` must wait at the gate.
void DecideWith(Ledger& ledger, Inputs inputs, std::function<void(Status)> done,
                std::function<Status(const broker::Decision&, const Fetched&)> decide);

}  // namespace settle::node
