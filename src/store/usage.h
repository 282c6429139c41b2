#pragma once

#include <functional>

#include "store/queue_index.h"
#include "store/segments.h"

// Which messages of which queues each segment was given, in rows of the index database. From these
// and the queues' beginnings, cleaning can tell how dead a segment is without reading it.

namespace settle::store {

struct Usage {
  QueueRange range;
  uint64_t bytes = 0;
};

// `coverage` is where the runs end.
void AddUsageRows(const IndexRuns& runs, const Segments& segments, Position coverage,
                  RowChanges& rows);

// Calls visit(base, usage) for the segments that start in the range, in order. It blocks.
Status ForEachUsage(const Database& database, Position from, Position to,
                    const std::function<Status(Position, const Usage&)>& visit);

// Atomically, with what is left once the range has been cleaned.
Status ReplaceUsage(Database& database, Position from, Position to, const std::vector<Usage>& left);

}  // namespace settle::store
