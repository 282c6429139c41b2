#include "store/store.h"

#include <algorithm>
#include <utility>

#include "base/check.h"
#include "base/logging.h"
#include "store/log_recovery.h"
#include "wire/properties.h"

namespace settle::store {
namespace {

struct OpenedIndex {
  SavedIndex index;
  Position coverage;
};

Result<OpenedIndex> OpenIndex(const Machine& machine, uint64_t log_id) {
  SETTLE_ASSIGN(auto database, machine.databases.Open(SavedIndex::kDirectory));
  SavedIndex index(std::move(database), log_id);
  SETTLE_ASSIGN(const Position coverage, index.Coverage());
  return OpenedIndex{std::move(index), coverage};
}

Result<OpenedIndex> OpenOrDiscardIndex(const Machine& machine, uint64_t log_id) {
  Result<OpenedIndex> opened = OpenIndex(machine, log_id);
  if (opened || opened.error().code != Code::kCorrupt) return opened;
  LogWarning("discarding the index: {}", opened.error().message);
  SETTLE_TRY(machine.disk.Remove(SavedIndex::kDirectory));
  return OpenIndex(machine, log_id);
}

}  // namespace

Result<std::unique_ptr<Store>> Store::Open(const Machine& machine, const Options& options) {
  SETTLE_ASSIGN(auto restored,
                RestoreCheckpoint(machine.disk, machine.databases, options.new_log_id));
  SETTLE_ASSIGN(auto opened, OpenOrDiscardIndex(machine, restored.checkpoint.log_id));
  return std::unique_ptr<Store>(
      new Store(machine, options, std::move(restored), std::move(opened.index), opened.coverage));
}

Store::Store(const Machine& machine, const Options& options, RestoredCheckpoint restored,
             SavedIndex index, Position indexed)
    : machine_(machine),
      options_(options),
      restored_(std::move(restored.checkpoint)),
      known_synced_(std::max(restored.known_synced, indexed)),
      indexed_at_start_(indexed),
      checkpointed_(restored_.mark.position),
      format_(restored_.log_id),
      segments_(machine.disk),
      log_(machine, options, segments_, format_, [this](const Status& s) { OnWrite(s); }),
      tables_(std::move(restored.tables), machine.readers),
      saved_index_(std::move(index)),
      messages_(machine.readers, options, segments_, format_, log_, recent_index_, saved_index_) {}

Status Store::Recover(Replay& replay) {
  SETTLE_TRY(segments_.Load(known_synced_));
  SETTLE_TRY(ExtendIndexTo(checkpointed_));
  SETTLE_TRY(replay.OnCheckpoint(std::exchange(restored_.state, {})));
  SETTLE_ASSIGN(const LogMark end,
                RecoverLog(segments_, format_, restored_.mark, known_synced_,
                           [&](const Record& record) { return ReplayRecord(record, replay); }));
  log_.Start(end);
  return {};
}

Status Store::ExtendIndexTo(Position position) {
  if (indexed_at_start_ >= position) return {};
  LogInfo("rebuilding the index from {} MiB of log", (position - indexed_at_start_) / kMiB);
  LogScanner scanner(segments_, format_, indexed_at_start_);
  while (scanner.position() < position) {
    SETTLE_ASSIGN(const LogScanner::Batch batch, scanner.NextSynced());
    for (const Record& record : batch.records) {
      if (const auto stored = ReadMessage(record)) Index(*stored, record.size());
    }
    if (recent_index_.added() >= options_.checkpoint_messages || scanner.position() == position) {
      SETTLE_TRY(saved_index_.Save(*recent_index_.Freeze(), scanner.position()));
      recent_index_.DropFrozen();
    }
  }
  return {};
}

Status Store::ReplayRecord(const Record& record, Replay& replay) {
  if (record.kind == RecordKind::kChange) return replay.OnChange(record.payload, record.position);
  const std::optional<wire::StoredMessage> stored = ReadMessage(record);
  if (!stored) return Fail(segments_.Damage(record.position));
  if (record.position >= indexed_at_start_) Index(*stored, record.size());
  replay.OnMessage(*stored);
  return {};
}

void Store::Append(wire::StoredMessage& stored) {
  const Record record =
      log_.Append(KindOf(stored), PayloadSize(stored), [&](char* to, Position at) {
        stored.message.position = at;
        WritePayload(to, stored);
      });
  Index(stored, record.size());
}

Position Store::AppendChange(std::string_view change) {
  const auto fill = [change](char* to, Position) { change.copy(to, change.size()); };
  return log_.Append(RecordKind::kChange, change.size(), fill).position;
}

void Store::Index(const wire::StoredMessage& stored, size_t record_size) {
  if (!stored.queued) return;
  const wire::Message& message = stored.message;
  const std::string_view tag = wire::FindProperty(message.properties, wire::property::kTag);
  recent_index_.Add(stored.queue(), message.offset,
                    {.position = message.position,
                     .stored_at = message.stored_at,
                     .size = static_cast<uint32_t>(record_size),
                     .tag_hash = wire::TagHash(tag)});
}

bool Store::BuiltUp(size_t times_the_limit) const {
  return log_.end() - checkpointed_ >= times_the_limit * options_.checkpoint_log_bytes ||
         recent_index_.added() >= times_the_limit * options_.checkpoint_messages ||
         tables_.changed_bytes() >= times_the_limit * options_.checkpoint_table_bytes;
}

void Store::BeginCheckpoint(std::string state) {
  SETTLE_CHECK(changed() && !checkpointing());
  const LogMark mark = log_.Seal();
  checkpointed_ = mark.position;
  pending_ = {.checkpoint = {.log_id = format_.log_id(), .mark = mark, .state = std::move(state)},
              .rows = tables_.Freeze(),
              .runs = recent_index_.Freeze()};
}

void Store::PublishCheckpoint() {
  PendingCheckpoint& pending = pending_.value();
  pending.awaiting_sync = log_.synced() < pending.checkpoint.mark.position;
  if (pending.awaiting_sync) return log_.RequestSync();

  const auto publish = [this, &pending]() -> Status {
    SETTLE_TRY(saved_index_.Save(*pending.runs, pending.checkpoint.mark.position));
    SETTLE_TRY(tables_.database().Write(*pending.rows));
    return store::PublishCheckpoint(machine_.disk, pending.checkpoint, tables_.database());
  };
  RunThen(machine_.maintenance, publish, [this](const Status& s) { OnPublished(s); });
}

void Store::OnPublished(const Status& status) {
  if (status) {
    tables_.DropFrozen();
    recent_index_.DropFrozen();
    // Freeing this much would stall the loop.
    machine_.maintenance.Run([garbage = std::exchange(pending_, std::nullopt)] {}, [] {});
  }
  on_progress_(status);
}

void Store::OnWrite(const Status& status) {
  if (status && pending_ && pending_->awaiting_sync) PublishCheckpoint();
  on_progress_(status);
}

}  // namespace settle::store
