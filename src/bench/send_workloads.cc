#include <algorithm>

#include "bench/arrivals.h"
#include "bench/passes.h"
#include "bench/queues.h"
#include "bench/sender.h"
#include "bench/workloads.h"

namespace settle::bench {
namespace {

// A commit has no reply, so commits can pile up, and RocketMQ drops any that waits for 3 s. A timed
// run therefore goes in rounds, each waiting for its commits, that grow while that wait is short.
constexpr double kFirstRoundSeconds = 0.1;
constexpr double kLongWaitSeconds = 0.5;

}  // namespace

Result<Report> MeasureSends(Session& session, const Options& options) {
  SETTLE_ASSIGN(const auto queues, QueuesToWrite(session, options));
  SETTLE_ASSIGN(Arrivals arrivals, Arrivals::Watch(session, queues));
  SETTLE_ASSIGN(const Sent sent, SendMessages(session, options, queues));
  SETTLE_TRY(arrivals.Await(sent.acknowledged, "acknowledged messages"));
  return sent.report;
}

Result<Report> MeasureTransactions(Session& session, const Options& options) {
  SETTLE_ASSIGN(const auto queues, QueuesToWrite(session, options));
  SETTLE_ASSIGN(Arrivals arrivals, Arrivals::Watch(session, queues));

  // A server that does not hold half messages back will show this one too.
  const Options just_one = {.in_flight = 1, .batch = 1, .count = 1};
  SETTLE_TRY(SendMessages(session, just_one, queues, {.decision = sdk::Decision::kRollBack}));

  uint64_t committed = 0;
  const auto commit = [&](const Options& round, Report& report) -> Status {
    SETTLE_ASSIGN(Sent sent,
                  SendMessages(session, round, queues, {.decision = sdk::Decision::kCommit}));
    committed += sent.acknowledged;
    SETTLE_ASSIGN(const auto seen, arrivals.Await(committed, "committed messages"));
    if (seen.count > committed) {
      return Fail(Code::kCorrupt, "{} messages reached the queues, but only {} were committed",
                  seen.count, committed);
    }
    sent.report.elapsed = seen.last_at - sent.measured_from;
    report.Add(sent.report);
    return {};
  };
  if (options.count > 0) {
    Report report;
    SETTLE_TRY(commit(options, report));
    return report;
  }
  double round_seconds = kFirstRoundSeconds;
  return RepeatPasses(options, [&](Stopwatch::time_point deadline, Report& report) {
    const std::chrono::duration<double> left = deadline - Stopwatch::now();
    Options round = options;
    round.warm_up = 0;
    round.seconds = std::min(left.count(), round_seconds);
    const auto before = report.elapsed;
    Status outcome = commit(round, report);
    const double waited = (report.elapsed - before).count() - round.seconds;
    round_seconds =
        waited < kLongWaitSeconds ? std::max(round_seconds, 2 * round.seconds) : round.seconds / 2;
    return outcome;
  });
}

}  // namespace settle::bench
