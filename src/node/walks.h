#pragma once

#include <functional>
#include <string>
#include <vector>

#include "node/fetching.h"

// Reads that may be long, for reports. They go a piece at a time, and others get turns between.
// Unlike decisions, they go on when the disk is full or behind.
namespace settle::node {

// Each visitor returns whether it wants the next.
using RowVisitor = std::function<Result<bool>(std::string_view key, std::string_view row)>;
using LoadedVisitor = std::function<bool(size_t index, const Loaded& message)>;

// The rows from `from` up to but excluding `to`. Calls `done` from the loop.
void WalkRows(Ledger& ledger, std::string from, std::string to, RowVisitor visit,
              std::function<void(const Status&)> done);

// Requires: each position has had a message. Calls `done` at once or from the loop.
void WalkMessages(Ledger& ledger, std::vector<Position> positions, LoadedVisitor visit, Task done);

}  // namespace settle::node
