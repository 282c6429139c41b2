#pragma once

#include <functional>
#include <vector>

#include "migrate/link.h"
#include "migrate/target.h"

namespace settle::migrate {

// A queue of RocketMQ, and the stream that copies it.
struct Pairing {
  SourceQueue queue;
  Extent extent;
  Stream* stream = nullptr;  // Null if the queue is newer than the cut.
};

std::vector<Pairing> PairQueues(const Source& source, Target& target);

// Fails unless each queue is still the one that was copied: it is no shorter, and has the same
// message where the copy ends.
Status CheckSameQueues(Link& link, const std::vector<Pairing>& pairings);

struct Copied {
  bool any_sent = false;  // By a producer, rather than let out of a delay.
  Duration late{};        // As Shipper::Finish() gives.
};

using ShowProgress = std::function<void(int64_t done, int64_t total)>;

// Copies each queue up to its end. Messages go in order of time across all of them, since that is
// the only order in which Settle can keep their times.
Result<Copied> CopyQueues(Link& link, Shipper& shipper, const std::vector<Pairing>& pairings,
                          const ShowProgress& show);

}  // namespace settle::migrate
