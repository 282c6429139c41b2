#pragma once

#include <boost/json/object.hpp>

#include "migrate/copying.h"
#include "migrate/waiting.h"

namespace settle::migrate {

// Sets what RocketMQ has beside what Settle says that it has stored: a row for each topic that has
// had messages, and totals.
boost::json::object TallyQueues(const std::vector<Pairing>& pairings);

// Adds how many of each kind waited at the cut, and how many of those Settle has.
void TallyWaiting(const Waiting& waiting, const Target& target, boost::json::object& into);

}  // namespace settle::migrate
