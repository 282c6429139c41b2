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

struct CoverageRow {
  uint64_t log_id = 0;
  Position position{};
};

}  // namespace

Result<Indexes> Indexes::Open(const Machine& machine, const Options& options, LogFormat format) {
  Result<Indexes> opened = OpenAsItIs(machine, options, format);
  if (opened || opened.error().code != Code::kCorrupt) return opened;
  LogWarning("discarding the index: {}", opened.error().message);
  SETTLE_TRY(machine.disk.Remove(kIndexDirectory));
  return OpenAsItIs(machine, options, format);
}

Result<Indexes> Indexes::OpenAsItIs(const Machine& machine, const Options& options,
                                    LogFormat format) {
  SETTLE_ASSIGN(auto database, machine.databases.Open(kIndexDirectory));
  SETTLE_ASSIGN(const std::optional<std::string> row, database->Get(kCoverageKey));
  Indexes indexes(std::move(database), options, format);
  if (row) {
    const std::optional<CoverageRow> coverage = Decode<CoverageRow>(*row);
    if (!coverage || coverage->log_id != format.log_id()) {
      return Fail(Code::kCorrupt, "the index belongs to another log");
    }
    indexes.coverage_at_start_ = coverage->position;
  }
  return indexes;
}

Indexes::Indexes(std::unique_ptr<Database> database, const Options& options, LogFormat format)
    : database_(std::move(database)), options_(options), format_(format) {}

Status Indexes::ExtendTo(Position position, Segments& segments) {
  if (coverage_at_start_ < position) LogInfo("rebuilding the index from the log");
  for (Position from = coverage_at_start_; from < position;) {
    const Position to = std::min(position, segments.BaseAfter(from).value_or(position));
    SETTLE_TRY(ForEachRecord(segments, format_, from, to, [this](const Record& record) {
      if (const auto stored = ReadMessage(record)) Add(*stored);
      return Status();
    }));
    if (BuiltUp(1) || to == position) {
      SETTLE_TRY(Save(Freeze(), segments, to));
      DropFrozen();
    }
    from = to;
  }
  return {};
}

void Indexes::Add(const wire::StoredMessage& stored) {
  if (!stored.queued) return;
  const wire::Message& message = stored.message;
  const std::string_view tag = ReadTagAndKeys(message, [&](KeyKind kind, std::string_view key) {
    recent_keys_.Add(HashKey(stored.topic, kind, key), message.position, message.stored_at);
  });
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

Status Indexes::Save(const Frozen& frozen, const Segments& segments, Position coverage) const {
  RowChanges rows;
  SavedKeys::AddRows(*frozen.keys, rows);
  SavedIndex::AddRows(*frozen.queues, rows);
  AddUsageRows(*frozen.queues, segments, coverage, rows);
  rows.emplace(kCoverageKey, Encode(CoverageRow{format_.log_id(), coverage}));
  return database_->Write(rows);
}

void Indexes::DropFrozen() {
  recent_.DropFrozen();
  recent_keys_.DropFrozen();
}

}  // namespace settle::store
