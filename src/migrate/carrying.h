#pragma once

#include "migrate/copying.h"
#include "migrate/waiting.h"

// After the cut: brings over what waited, and what came too late to be copied.
namespace settle::migrate {

// Drops those that reached their queues in time to be copied with them.
Status DropArrived(Link& link, const std::vector<Pairing>& pairings, Waiting& waiting);

// Ships those that Settle does not have yet.
Status Carry(Link& link, Target& target, const Waiting& waiting, Shipper& shipper);

// Finds the messages that are past the end of a queue's copy, but for those that waited, and those
// that Settle has by now.
Result<Waiting> FindLate(Link& link, const std::vector<Pairing>& pairings, Target& target,
                         const Waiting& waiting);

}  // namespace settle::migrate
