#pragma once

#include <memory>

#include "node/config.h"
#include "node/filters.h"
#include "node/ledger.h"
#include "node/long_polls.h"
#include "node/offsets.h"
#include "node/pulls.h"
#include "node/queue_locks.h"
#include "node/sessions.h"
#include "node/timers.h"

namespace settle::node {

// One running broker, as front ends see it. It only joins the parts; each of those is given the
// few others that it needs. Only the loop's thread may use it.
struct Node {
  static constexpr Duration kTickPeriod = 20ms;

  // Opens or sets up the data directory, and recovers. It blocks.
  static Result<std::unique_ptr<Node>> Open(const store::Machine& machine, const Clock& clock,
                                            const Config& config, Ledger::OnFailure on_failure);

  Node(std::unique_ptr<store::Store> store, broker::State state, const Config& config,
       const Clock& clock, Ledger::OnFailure on_failure);

  // Call it every kTickPeriod.
  void Tick();

  void Disconnect(const Peer& peer);

  // Runs `done` once all that clients have said is on disk. Later requests wait for ever.
  void Close(Task done);

  Ledger ledger;
  Offsets offsets{ledger};
  Timers timers{ledger};
  Sessions sessions{ledger};
  Filters filters{sessions};
  QueueLocks queue_locks{ledger, sessions};
  LongPolls long_polls{ledger};
  Pulls pulls{ledger, long_polls};
};

}  // namespace settle::node
