#pragma once

#include "base/result.h"
#include "bench/bench.h"
#include "bench/report.h"

namespace settle::bench {

// Calls pass(deadline, report) over and over: through the warm-up, and then for the time measured.
// A pass adds to the report. One with errors and no messages is the last.
template <typename Pass>
Result<Report> RepeatPasses(const Options& options, Pass pass) {
  Report report;
  for (const double seconds : {options.warm_up, options.seconds}) {
    report = {};
    const Stopwatch::time_point deadline = Stopwatch::now() + FromSeconds(seconds);
    while (Stopwatch::now() < deadline) {
      const uint64_t before = report.messages;
      SETTLE_TRY(pass(deadline, report));
      if (report.errors > 0 && report.messages == before) break;
    }
  }
  return report;
}

}  // namespace settle::bench
