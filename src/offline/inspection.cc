#include "offline/inspection.h"

#include <algorithm>
#include <utility>

#include "broker/rules.h"
#include "offline/lost_holds.h"
#include "offline/salvage.h"
#include "store/log_recovery.h"
#include "store/log_scanner.h"

namespace settle::offline {
namespace {

// A disk that refuses to give a block has damaged it.
bool IsDamage(const Error& error) {
  return error.code == Code::kCorrupt || error.code == Code::kIo;
}

Status TakeCheckpoint(Disk& disk, store::DatabaseEngine& databases, Position position,
                      Inspection& into) {
  SETTLE_ASSIGN(auto opened, store::OpenCheckpoint(disk, databases, position));
  SETTLE_TRY(opened.tables->Scan("", "\xff", [](auto, auto) { return true; }));
  std::optional<broker::State> state = broker::State::Restore(opened.checkpoint.state);
  if (!state) return Fail(Code::kUnsupported, "a newer release of Settle wrote this: run that one");
  into.checkpoint = std::move(opened.checkpoint);
  into.state = std::move(*state);
  return {};
}

// Returns the newest position, intact or not.
Result<Position> InspectCheckpoints(Disk& disk, store::DatabaseEngine& databases,
                                    Inspection& into) {
  const auto positions = store::ListCheckpoints(disk).value_or(std::vector<Position>());
  if (positions.empty()) return Fail(Code::kNotFound, "{} has no checkpoint", disk.FullPath(""));
  for (const Position position : positions) {
    const Status taken = TakeCheckpoint(disk, databases, position, into);
    if (taken) continue;
    if (!IsDamage(taken.error())) return Fail(taken.error());
    into.faults.push_back(fmt::format("checkpoint {}: {}", Raw(position), taken.error().message));
  }
  if (into.faults.size() < positions.size()) return positions.back();
  return Fail(Code::kCorrupt, "{}; no checkpoint is intact, so restore a backup",
              into.faults.back());
}

// Cleaning may already have taken what a change after the checkpoint has given up.
void NoteGivenUp(const broker::Change& change, broker::State& state) {
  const auto give_up = [&state](QueueId id, QueueOffset before) {
    if (state.topics.Find(id.topic) == nullptr) return;
    std::vector<broker::Queue>& queues = state.topics.At(id.topic).queues;
    if (id.number < std::ssize(queues))
      queues[id.number].begin = std::min(before, queues[id.number].end);
  };
  if (const auto* trimmed = std::get_if<broker::Trimmed>(&change)) {
    for (const broker::QueueTrim& trim : trimmed->trims) give_up(trim.queue, trim.begin);
  } else if (const auto* deleted = std::get_if<broker::TopicDeleted>(&change)) {
    for (int32_t number = 0; number < broker::kMaxQueuesPerTopic; ++number) {
      give_up({deleted->id, number}, std::numeric_limits<QueueOffset>::max());
    }
  }
}

Status InspectAfterCheckpoint(store::Segments& segments, Position synced, Inspection& into) {
  store::LogMark& mark = into.checkpoint.mark;
  const Position base = segments.BaseOf(mark.position);
  if (std::exchange(mark.segment, base) != base) {
    into.faults.emplace_back("the checkpoint's segment is not where it was");
  }
  const auto note = [&into](const store::Record& record) {
    if (record.kind != store::RecordKind::kChange) {
      ++into.messages;
    } else if (const std::optional<broker::Change> change = broker::DecodeChange(record.payload)) {
      NoteGivenUp(*change, into.state);
    }
    return Status();
  };
  const store::LogEnd end =
      FindLogEnd(segments, store::LogFormat(into.checkpoint.log_id), mark, synced, note);
  if (!end.status && !IsDamage(end.status.error())) return end.status;
  if (!end.status) into.faults.push_back(end.status.error().message);
  // A file that stops short of the checkpoint looks like a log that ends there.
  if (!end.status || segments.SizeOf({base}).value_or(0) < mark.position - base)
    into.broken_at = end.mark;
  return {};
}

Status InspectBeforeCheckpoint(Disk& disk, store::Segments& segments, Inspection& into) {
  const store::LogFormat format(into.checkpoint.log_id);
  const Position end = into.checkpoint.mark.position;
  std::vector<store::Extent> extents = segments.Before(end);
  if (segments.BaseOf(end) < end) extents.push_back({segments.BaseOf(end), end});

  GapFinder finder(into.state, &broker::Queue::begin);
  Position next{};
  const auto meet = [&](const store::Record& record, const wire::StoredMessage& stored) {
    if (record.position < next || record.position >= end) return Status();
    next = record.position + 1;
    finder.Meet(stored);
    into.messages += IsStandIn(stored) ? 0 : 1;
    return Status();
  };
  for (const store::Extent& extent : extents) {
    Status read = ForEachRecord(segments, format, extent.base, extent.end, [&](auto& record) {
      const std::optional<wire::StoredMessage> stored = store::ReadMessage(record);
      return stored ? meet(record, *stored) : Status();
    });
    if (read) continue;
    if (!IsDamage(read.error())) return read;
    into.faults.push_back(read.error().message);
    into.damaged.push_back(extent);
    SETTLE_TRY(SalvageFile(disk, format, store::Segments::PathOf(extent), meet));
  }
  finder.Finish(end);
  into.gaps = finder.gaps();
  return {};
}

}  // namespace

Result<Inspection> Inspect(Disk& disk, store::DatabaseEngine& databases) {
  Inspection found;
  SETTLE_ASSIGN(const Position synced, InspectCheckpoints(disk, databases, found));
  store::Segments segments(disk);
  SETTLE_TRY(segments.LoadWithGaps(synced));
  SETTLE_TRY(InspectAfterCheckpoint(segments, synced, found));
  SETTLE_TRY(InspectBeforeCheckpoint(disk, segments, found));
  SETTLE_ASSIGN(found.lost_holds, FindLostHolds(disk, databases, segments, found));
  if (found.faults.empty() && !found.gaps.empty())
    found.faults.emplace_back("the log lacks messages");
  std::ranges::sort(found.faults);
  found.faults.erase(std::ranges::unique(found.faults).begin(), found.faults.end());
  return found;
}

}  // namespace settle::offline
