#include <utility>

#include "bench/backlog.h"
#include "bench/passes.h"
#include "bench/payloads.h"
#include "bench/reader.h"
#include "bench/workloads.h"
#include "wire/properties.h"

namespace settle::bench {
namespace {

Result<Report> MeasureFilter(Session& session, Options options, const sdk::Filter& filter) {
  options.count = 0;  // A filter decides for itself how far a pull reads.
  SETTLE_ASSIGN(const auto backlogs, FindBacklogs(session, options));
  uint64_t matches = 0;
  const auto count_match = [&matches](const wire::Message& message) {
    if (wire::FindProperty(message.properties, wire::property::kTag) == kWantedTag) ++matches;
  };
  SETTLE_TRY(ReadAll(session, options, backlogs, {.visit = count_match}));
  const uint64_t expected = matches;
  if (expected == 0) {
    return Fail(Code::kNotFound, "topic '{}' has no message tagged {}; run the send workload first",
                options.topic, kWantedTag);
  }

  return RepeatPasses(options, [&](Stopwatch::time_point, Report& report) -> Status {
    matches = 0;
    const uint64_t before = report.messages;
    SETTLE_TRY(Read(session, options, backlogs, {.filter = filter, .visit = count_match}, report));
    const uint64_t returned = report.messages - before;
    if (returned == matches && (matches == expected || report.errors > 0)) return {};
    return Fail(Code::kCorrupt, "the filter passed {} of the {} messages that match, and {} others",
                matches, expected, returned - matches);
  });
}

}  // namespace

Result<Report> MeasurePulls(Session& session, const Options& options) {
  SETTLE_ASSIGN(auto backlogs, FindBacklogs(session, options));
  Report report;
  SETTLE_TRY(Read(session, options, std::move(backlogs), {}, report));
  return report;
}

Result<Report> MeasureReplay(Session& session, const Options& options) {
  SETTLE_ASSIGN(const auto backlogs, FindBacklogs(session, options));
  return RepeatPasses(options, [&](Stopwatch::time_point deadline, Report& report) {
    return Read(session, options, backlogs, {.stop_at = deadline}, report);
  });
}

Result<Report> MeasureTagFilter(Session& session, const Options& options) {
  return MeasureFilter(session, options, {.language = "TAG", .expression = kWantedTag});
}

Result<Report> MeasureSqlFilter(Session& session, const Options& options) {
  return MeasureFilter(session, options, {.language = "SQL92", .expression = kWantedSql});
}

}  // namespace settle::bench
