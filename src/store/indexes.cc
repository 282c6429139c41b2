#include "store/indexes.h"

#include "base/archive.h"
#include "base/logging.h"
#include "store/log_scanner.h"
#include "store/search.h"
#include "store/usage.h"
#include "wire/message_filter.h"

namespace settle::store {
namespace {

constexpr const char* kIndexDirectory = "index";
constexpr std::string_view kCoverageKey = "v";

}  // namespace

Result<Indexes> Indexes::Open(const Machine& machine, const Options& options, LogFormat format) {
  Result<Indexes> opened = OpenAsItIs(machine, options, format);
  if (opened || opened.error().code != Code::kCorrupt) return opened;
  LogWarning("discarding the index, which is rebuilt with nothing lost: {}",
             opened.error().message);
  SETTLE_TRY(machine.disk.Remove(kIndexDirectory));
  return OpenAsItIs(machine, options, format);
}

Result<Indexes> Indexes::OpenAsItIs(const Machine& machine, const Options& options,
                                    LogFormat format) {
  SETTLE_ASSIGN(auto database, machine.databases.Open(kIndexDirectory));
  SETTLE_ASSIGN(const std::optional<std::string> row, database->Get(kCoverageKey));
  Indexes indexes(machine.disk, std::move(database), options, format);
  if (row) {
    const std::optional<Coverage> coverage = Decode<Coverage>(*row);
    if (!coverage || coverage->log_id != format.log_id()) {
      return Fail(Code::kCorrupt, "the index belongs to another log");
    }
    indexes.at_start_ = *coverage;
    indexes.keys_frozen_until_ = coverage->keys;
  }
  SETTLE_TRY(indexes.saved_keys_->Load());
  return indexes;
}

Indexes::Indexes(Disk& disk, std::unique_ptr<Database> database, const Options& options,
                 LogFormat format)
    : database_(std::move(database)),
      options_(options),
      format_(format),
      recent_keys_(options.key_buckets),
      saved_keys_(std::make_unique<SavedKeys>(disk, *database_)) {}

Status Indexes::ExtendTo(Position position, Segments& segments) {
  if (at_start_.queues < position) LogInfo("rebuilding the index from the log");
  for (Position from = at_start_.keys; from < position;) {
    const Position to = std::min(position, segments.BaseAfter(from).value_or(position));
    SETTLE_TRY(ForEachRecord(segments, format_, from, to, [this](const Record& record) {
      if (const auto stored = ReadMessage(record)) Add(*stored);
      return Status();
    }));
    if (to > at_start_.queues && (BuiltUp(1) || to == position)) {
      SETTLE_TRY(Save(Freeze({to, segments.BaseOf(to)}), segments));
      DropFrozen();
    }
    from = to;
  }
  return {};
}

void Indexes::Add(const wire::StoredMessage& stored) {
  const wire::Message& message = stored.message;
  if (message.position < at_start_.keys) return;
  const std::string_view tag = ReadTagAndKeys(message, [&](KeyKind kind, std::string_view key) {
    recent_keys_.Add(HashKey(stored.topic, kind, key), message.position, message.stored_at);
  });
  if (!stored.queued || message.position < at_start_.queues) return;
  recent_.Add(stored.queue(), message.offset,
              {.position = message.position,
               .stored_at = message.stored_at,
               .size = static_cast<uint32_t>(stored.record_bytes()),
               .tag_hash = wire::TagHash(tag)});
}

bool Indexes::BuiltUp(size_t times_the_limit) const {
  return recent_.added() >= times_the_limit * options_.checkpoint_messages ||
         recent_keys_.added() >= times_the_limit * options_.checkpoint_keys;
}

// Cleaning counts on the keys of every closed segment being saved with the checkpoint.
Indexes::Frozen Indexes::Freeze(const LogMark& end, bool all_keys) {
  std::shared_ptr<const KeyRuns> keys;
  if (all_keys || keys_frozen_until_ < end.segment ||
      recent_keys_.added() >= options_.checkpoint_keys) {
    keys = recent_keys_.Freeze();
    keys_frozen_until_ = end.position;
  }
  return {{format_.log_id(), end.position, keys_frozen_until_}, recent_.Freeze(), keys};
}

Status Indexes::Save(const Frozen& frozen, const Segments& segments) const {
  RowChanges rows;
  if (frozen.keys) SETTLE_TRY(saved_keys_->Save(*frozen.keys, rows));
  SavedIndex::AddRows(*frozen.queues, rows);
  AddUsageRows(*frozen.queues, segments, frozen.coverage.queues, rows);
  rows.emplace(kCoverageKey, Encode(frozen.coverage));
  return database_->Write(rows);
}

void Indexes::DropFrozen() {
  recent_.DropFrozen();
  recent_keys_.DropFrozen();
}

}  // namespace settle::store
