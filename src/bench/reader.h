#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "bench/backlog.h"
#include "bench/bench.h"
#include "bench/report.h"
#include "bench/session.h"
#include "sdk/pull.h"
#include "wire/message.h"

namespace settle::bench {

struct Reading {
  // Requires that the queues do not grow meanwhile.
  std::optional<sdk::Filter> filter;
  // Until then, pulls wait for messages that have yet to arrive.
  std::optional<WallTime> wait_until;
  // No pull starts after this.
  Stopwatch::time_point stop_at = Stopwatch::time_point::max();
  std::function<void(const wire::Message&)> visit;
};

// Pulls the backlogs, one pull at a time for each, and adds to `report`. A refused pull ends the
// reading of its queue. Requires: there is a backlog.
Status Read(Session& session, const Options& options, std::vector<Backlog> backlogs,
            const Reading& reading, Report& report);

// The same, for a reading that is not itself measured. A refused pull fails it.
Status ReadAll(Session& session, const Options& options, std::vector<Backlog> backlogs,
               const Reading& reading);

}  // namespace settle::bench
