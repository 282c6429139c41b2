#pragma once

#include "node/redrives.h"

namespace settle::node {

// As Parking::List(), for the entries that the filter takes.
void ListParked(Ledger& ledger, const ParkedFilter& filter, uint64_t from, size_t limit,
                Parking::Listed<broker::ParkedEntry> done);

}  // namespace settle::node
