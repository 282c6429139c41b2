#include "store/survey.h"

#include <limits>

#include "store/usage.h"

namespace settle::store {
namespace {

Status CountQueued(const Needs& needs, const Database& index, std::vector<Survey>& surveys) {
  int64_t unaccounted = 0;
  for (const auto& [queue, range] : needs.queues) unaccounted += range.end - range.begin;
  const auto count = [&](Position base, const Usage& usage) {
    const QueueRange live = needs.Within(usage.range);
    unaccounted -= live.end - live.begin;
    if (Survey* survey = SurveyOf(surveys, base)) {
      survey->indexed = true;
      survey->live_bytes +=
          usage.bytes / (usage.range.end - usage.range.begin) * (live.end - live.begin);
    }
    return Status();
  };
  SETTLE_TRY(ForEachUsage(index, {}, Position{std::numeric_limits<uint64_t>::max()}, count));
  if (unaccounted != 0) return NeedsRebuild("the index does not account for every message");
  return {};
}

}  // namespace

QueueRange Needs::Within(QueueRange range) const {
  const QueueRange* needed = FindIn(queues, range.queue);
  if (needed == nullptr || needed->end <= range.begin) return {range.queue, range.end, range.end};
  range.end = std::min(range.end, needed->end);
  range.begin = std::clamp(needed->begin, range.begin, range.end);
  return range;
}

Result<std::vector<Survey>> SurveyExtents(const Needs& needs, Position bound,
                                          const Segments& segments, const Database& index,
                                          const Database& tables) {
  std::vector<Survey> surveys;
  for (const Extent& extent : segments.Before(bound)) {
    SETTLE_ASSIGN(const uint64_t size, segments.SizeOf(extent));
    surveys.push_back({extent, size});
  }
  if (surveys.empty()) return surveys;
  SETTLE_TRY(CountQueued(needs, index, surveys));

  const auto may_be_cleaned = [](const Survey& survey) {
    return survey.MostlyDead() || (survey.live_bytes == 0 && survey.file_bytes > 0);
  };
  if (std::ranges::none_of(surveys, may_be_cleaned)) return surveys;
  SETTLE_TRY(ForEachHold(needs, tables, [&surveys](const wire::Hold& hold) {
    if (Survey* survey = SurveyOf(surveys, hold.position)) {
      survey->live_bytes += kRecordHeaderBytes + hold.bytes;
      ++survey->holds;
    }
  }));
  return surveys;
}

Status ForEachHold(const Needs& needs, const Database& tables,
                   const std::function<void(const wire::Hold&)>& visit) {
  Result<std::optional<wire::Hold>> hold;
  SETTLE_TRY(tables.Scan(needs.holding_rows.from, needs.holding_rows.to, [&](auto key, auto value) {
    hold = needs.hold_in_row(key, value);
    if (hold && *hold) visit(**hold);
    return hold.has_value();
  }));
  SETTLE_TRY(hold);
  return {};
}

}  // namespace settle::store
