#include "broker/sources.h"

#include <string_view>

#include "base/base64.h"
#include "base/text.h"
#include "broker/keys.h"
#include "broker/names.h"
#include "broker/row_keys.h"
#include "broker/sending.h"
#include "wire/properties.h"

namespace settle::broker {
namespace {

std::string KeyOfRow(std::string_view kind, const Source& source, std::string_view row) {
  return KeyOfName(kind, source.config.name, row);
}

constexpr std::string_view kSentRow = "sent row";
constexpr std::string_view kParkedRow = "parked row";

// Whether asking again could help, with no person's doing.
bool IsPassing(Code code) {
  return code == Code::kBusy || code == Code::kNoSpace || code == Code::kIo ||
         code == Code::kCorrupt;
}

Result<Sent> SendRow(const Decision& decision, const Source& source, const SourceRow& row) {
  if (!row.fault.empty()) return Fail(Code::kBadMessage, "{}", row.fault);
  if (OwnerOfTopic(row.topic)) {
    return Fail(Code::kForbidden, "topic {} belongs to a group", Quoted(row.topic));
  }
  const std::string tag =
      source.config.callback.empty() ? "" : fmt::format("{}:{}", Raw(source.id), ToBase64(row.id));
  const wire::BatchEntry entry{.body = row.body, .properties = row.properties};
  SETTLE_ASSIGN(Sent sent, Send(decision, {.topic = row.topic,
                                           .born_at = decision.now,
                                           .messages = {&entry, 1},
                                           .source = source.id,
                                           .row_tag = tag}));
  const Topic& topic = *decision.state.topics.Find(row.topic);
  if (!topic.relayed) decision.journal.Record(TopicRelayed{topic.id});
  return sent;
}

void ParkRow(const Decision& decision, const Source& source, const SourceRow& row,
             const Error& why) {
  decision.journal.Record(KeySet{KeyOfRow(kParkedRow, source, row.id), OpenRow{}});
  decision.journal.Record(Parked{{.reason = ParkedEntry::Reason::kUnsendable,
                                  .parked_at = decision.now,
                                  .topic = row.topic.substr(0, wire::kMaxTopicBytes),
                                  .group = source.config.name,
                                  .detail = why.message.substr(0, kMaxNoteBytes),
                                  .message_id = row.label.substr(0, kMaxRowIdBytes),
                                  .row = row.id}});
}

}  // namespace

Result<SourceId> SaveSource(const Decision& decision, const SourceConfig& config) {
  SETTLE_TRY(CheckSourceName(config.name));
  if (!config.callback.empty()) SETTLE_TRY(CheckGroupName(config.callback));
  const Source* existing = decision.state.sources.Find(config.name);
  const SourceId id = existing != nullptr ? existing->id : decision.state.sources.next_id();
  if (existing == nullptr || existing->config != config) {
    decision.journal.Record(SourceSaved{id, config});
  }
  return id;
}

Result<RowFate> RelayRow(const Decision& decision, const Source& source, const SourceRow& row) {
  if (row.id.size() > kMaxRowIdBytes) {
    return Fail(Code::kInvalid, "a row's id is over {} bytes", kMaxRowIdBytes);
  }
  SETTLE_TRY(CheckRoomToSend(decision.headroom));
  // Hashing each row's name would cost as much as sending it.
  if (decision.state.parked_count > 0 || source.written_back < source.last_write_back) {
    SETTLE_ASSIGN(const auto parked, FindKey(decision, KeyOfRow(kParkedRow, source, row.id)));
    if (parked) return RowFate::kParked;
  }
  const std::string open_key = source.config.marks ? KeyOfRow(kSentRow, source, row.id) : "";
  if (source.config.marks) {
    SETTLE_ASSIGN(const auto open, FindKey(decision, open_key));
    if (open) return RowFate::kRepeat;
  }

  const Result<Sent> sent = SendRow(decision, source, row);
  if (!sent) {
    if (IsPassing(sent.error().code)) return Fail(sent.error());
    ParkRow(decision, source, row, sent.error());
    return RowFate::kParked;
  }
  if (source.config.marks) {
    decision.journal.Record(KeySet{open_key, OpenRow{}});
    if (source.config.callback.empty() || sent->repeat) {
      decision.journal.Record(WriteBackQueued{source.id, {WriteBack::Kind::kSent, row.id}});
    }
  }
  return sent->repeat ? RowFate::kRepeat : RowFate::kSent;
}

void PrepareForRow(const Decision& decision, const Source& source, const SourceRow& row) {
  if (source.config.marks) decision.keys.Find(KeyOfRow(kSentRow, source, row.id));
  if (const Topic* topic = decision.state.topics.Find(row.topic)) {
    CheckSendKey(decision, *topic, row.properties, row.body);
  }
}

void ConfirmWriteBacks(const Decision& decision, const Source& source,
                       std::span<const QueuedWriteBack> done) {
  using enum WriteBack::Kind;
  if (done.empty() || done.back().first <= source.written_back) return;
  for (const auto& [position, write_back] : done) {
    if (position <= source.written_back || write_back.kind == kFailed) continue;
    const bool was_parked = write_back.kind == kRetry || write_back.kind == kRemove;
    decision.journal.Record(
        KeySet{KeyOfRow(was_parked ? kParkedRow : kSentRow, source, write_back.row)});
  }
  decision.journal.Record(WrittenBack{source.id, done.back().first});
}

void ReportToRow(const Decision& decision, const Group& group, const wire::Message& message,
                 WriteBack::Kind outcome, int32_t failures) {
  std::string_view tag = wire::FindProperty(message.properties, wire::property::kOutboxRow);
  const SourceId id{ParseNumber<uint32_t>(TakeUntil(tag, ":")).value_or(0)};
  const Source* source = decision.state.sources.Find(id);
  if (source == nullptr || source->config.callback != group.config.name) return;
  decision.journal.Record(WriteBackQueued{id, {outcome, FromBase64(tag).value_or(""), failures}});
}

void UnparkRow(const Decision& decision, const ParkedEntry& entry, bool retry) {
  const WriteBack::Kind kind = retry ? WriteBack::Kind::kRetry : WriteBack::Kind::kRemove;
  decision.journal.Record(
      WriteBackQueued{decision.state.sources.Find(entry.group)->id, {kind, entry.row}});
}

}  // namespace settle::broker
