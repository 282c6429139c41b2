#include "store/cleaner.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "store/log_scanner.h"
#include "store/usage.h"

namespace settle::store {

// The messages of one extent that are still in their queues.
struct Cleaner::Queued {
  std::vector<Position> positions;
  std::map<QueueId, Usage> usage;

  void Add(const wire::StoredMessage& stored) {
    positions.push_back(stored.message.position);
    const QueueRange range{stored.queue(), stored.message.offset};
    Usage& used = usage.try_emplace(range.queue, Usage{range}).first->second;
    used.range.end = range.begin + 1;
    used.bytes += stored.record_bytes();
  }
};

Cleaner::Cleaner(Disk& disk, Segments& segments, LogFormat format, const Indexes& indexes,
                 Database& tables)
    : disk_(disk), segments_(segments), format_(format), indexes_(indexes), tables_(tables) {}

Status Cleaner::Clean(const Needs& needs, Position bound) {
  SETTLE_ASSIGN(const std::vector<Survey> surveys,
                SurveyExtents(needs, bound, segments_, indexes_.database(), tables_));
  SETTLE_TRY(DropDead(needs, surveys));
  for (const Needs::KeyRange& rows : needs.obsolete_rows) {
    SETTLE_TRY(EraseRows(tables_, rows.from, rows.to));
  }
  return RewriteMostlyDead(needs, surveys);
}

// The files go before their rows, which takes space. The rows then show what a crash left undone.
Status Cleaner::DropDead(const Needs& needs, std::span<const Survey> surveys) {
  std::vector<Extent> indexed;
  const auto is_dead = [](const Survey& survey) { return survey.live_bytes == 0; };
  auto next = surveys.begin();
  while ((next = std::find_if(next, surveys.end(), is_dead)) != surveys.end()) {
    const std::span dead(next, std::find_if_not(next, surveys.end(), is_dead));
    next += std::ssize(dead);
    const Extent gone{dead.front().extent.base, dead.back().extent.end, Extent::Kind::kGone};
    if (dead.size() > 1 || dead.front().extent.kind != gone.kind) {
      SETTLE_TRY(segments_.Replace(gone, [](File& file) { return file.Sync(); }));
    }
    if (const auto first = std::ranges::find_if(dead, &Survey::indexed); first != dead.end()) {
      indexed.push_back({first->extent.base, gone.end});
    }
  }
  for (const Extent& gone : indexed) SETTLE_TRY(PruneIndexes(needs, gone, {}));
  return {};
}

Status Cleaner::RewriteMostlyDead(const Needs& needs, std::span<const Survey> surveys) {
  // These bound the memory of one pass, and its time. The next goes on.
  constexpr size_t kMostHolds = 256 * kKiB;
  constexpr size_t kMostRewrites = 64;
  std::vector<Survey> chosen;
  size_t holds = 0;
  for (const Survey& survey : surveys) {
    if (survey.live_bytes == 0 || !survey.MostlyDead()) continue;
    chosen.push_back(survey);
    holds += survey.holds;
    if (holds >= kMostHolds || chosen.size() == kMostRewrites) break;
  }

  std::vector<Position> held;
  if (holds > 0) {
    SETTLE_TRY(ForEachHold(needs, tables_, [&](const wire::Hold& hold) {
      if (SurveyOf(chosen, hold.position) != nullptr) held.push_back(hold.position);
    }));
    std::ranges::sort(held);
  }

  Status outcome;
  for (const Survey& survey : chosen) {
    SETTLE_ASSIGN(const DiskSpace space, disk_.Space());
    if (space.free_bytes < 2 * survey.live_bytes) continue;
    if (Status rewritten = Rewrite(needs, survey.extent, held); !rewritten) outcome = rewritten;
  }
  return outcome;
}

Status Cleaner::Rewrite(const Needs& needs, const Extent& extent, std::span<const Position> held) {
  Queued queued;
  SETTLE_TRY(segments_.Replace({extent.base, extent.end, Extent::Kind::kKept}, [&](File& file) {
    KeptWriter writer(file, format_, extent.base);
    const auto keep_if_needed = [&](const Record& record) {
      const std::optional<wire::StoredMessage> stored = ReadMessage(record);
      const QueueRange* queue =
          stored && stored->queued ? FindIn(needs.queues, stored->queue()) : nullptr;
      if (queue != nullptr && stored->message.offset >= queue->begin) {
        queued.Add(*stored);
      } else if (!std::ranges::binary_search(held, record.position)) {
        return Status();
      }
      return writer.Add(record);
    };
    const Status copied =
        ForEachRecord(segments_, format_, extent.base, extent.end, keep_if_needed);
    return copied ? writer.Finish() : copied;
  }));
  return PruneIndexes(needs, extent, queued);
}

Status Cleaner::PruneIndexes(const Needs& needs, const Extent& cleaned, const Queued& left) {
  const Position from = cleaned.base;
  const Position to = cleaned.end;
  constexpr size_t kRowsAtOnce = 16 * kKiB;
  Database& database = indexes_.database();
  RowChanges removals;
  const auto remove_trimmed = [&](Position, const Usage& usage) -> Status {
    const QueueRange trimmed{usage.range.queue, usage.range.begin, needs.Within(usage.range).begin};
    SETTLE_TRY(indexes_.saved().AddRemovals(trimmed, removals));
    return removals.size() < kRowsAtOnce ? Status() : database.Write(std::exchange(removals, {}));
  };
  SETTLE_TRY(ForEachUsage(database, from, to, remove_trimmed));
  SETTLE_TRY(database.Write(removals));
  SETTLE_TRY(indexes_.saved_keys().Prune(from, to, left.positions));
  const auto usage = std::views::values(left.usage);
  return ReplaceUsage(database, from, to, {usage.begin(), usage.end()});
}

}  // namespace settle::store
