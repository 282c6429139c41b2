#pragma once

#include "base/result.h"
#include "bench/bench.h"
#include "bench/report.h"
#include "bench/session.h"

namespace settle::bench {

// Checks the options and runs the workload that they name. A report has at least one message.
Result<Report> Measure(const Options& options);

// The workloads. Each requires checked options, with a batch of at least one.

// Keeps `in_flight` sends going, to each queue in turn. A refused one is not made again.
Result<Report> MeasureSends(Session& session, const Options& options);

// Reads each queue from its oldest message to where it ended at the start. A refused pull ends
// the reading of its queue.
Result<Report> MeasurePulls(Session& session, const Options& options);

}  // namespace settle::bench
