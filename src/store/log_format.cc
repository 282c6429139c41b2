#include "store/log_format.h"

#include "base/bytes.h"
#include "base/checksum.h"

namespace settle::store {
namespace {

constexpr std::string_view kMagic = "STLG";
constexpr size_t kChecksumBytes = sizeof(uint32_t);

}  // namespace

uint32_t LogFormat::Checksum(std::string_view bytes, Position position) const {
  const uint64_t seed = log_id_ ^ Raw(position);
  return Crc32c(bytes.substr(kChecksumBytes), static_cast<uint32_t>(seed ^ seed >> 32));
}

void LogFormat::WriteBatchHeader(char* to, const BatchHeader& header) const {
  ByteWriter out(to + kChecksumBytes);
  out.Bytes(kMagic);
  out.Int(kFormatVersion);
  out.Int(static_cast<uint16_t>(header.closes_segment));
  out.Int(header.size);
  out.Int(Raw(header.epoch));
  out.Int(Raw(header.position));
  out.Int(Raw(header.synced));
  StoreBig(to, Checksum({to, kBatchHeaderBytes}, header.position));
}

std::optional<BatchHeader> LogFormat::ReadBatchHeader(std::string_view bytes,
                                                      Position position) const {
  bytes = bytes.substr(0, kBatchHeaderBytes);
  ByteReader in(bytes);
  const auto checksum = in.Int<uint32_t>();
  if (in.Bytes(kMagic.size()) != kMagic || in.Int<uint16_t>() != kFormatVersion) return {};
  BatchHeader header;
  header.closes_segment = in.Int<uint16_t>() != 0;
  header.size = in.Int<uint32_t>();
  header.epoch = Epoch{in.Int<uint32_t>()};
  header.position = Position{in.Int<uint64_t>()};
  header.synced = Position{in.Int<uint64_t>()};
  if (!in.ok() || header.position != position || checksum != Checksum(bytes, position) ||
      header.size < kBatchHeaderBytes || header.size > kMaxBatchBytes) {
    return {};
  }
  return header;
}

void LogFormat::WriteRecordHeader(std::span<char> record, Position position,
                                  RecordKind kind) const {
  ByteWriter out(&record[kChecksumBytes]);
  out.Int(static_cast<uint32_t>(record.size()));
  out.Int(Raw(kind));
  StoreBig(record.data(), Checksum({record.data(), record.size()}, position));
}

size_t LogFormat::ClaimedRecordSize(std::string_view bytes) {
  return bytes.size() < kRecordHeaderBytes ? 0 : LoadBig<uint32_t>(&bytes[kChecksumBytes]);
}

std::optional<Record> LogFormat::ReadRecord(std::string_view bytes, Position position) const {
  const size_t size = ClaimedRecordSize(bytes);
  if (size < kRecordHeaderBytes || size > bytes.size()) return {};
  bytes = bytes.substr(0, size);
  if (LoadBig<uint32_t>(bytes.data()) != Checksum(bytes, position)) return {};
  return Record{.position = position,
                .kind = static_cast<RecordKind>(bytes[kRecordHeaderBytes - 1]),
                .payload = bytes.substr(kRecordHeaderBytes)};
}

std::optional<Position> LogFormat::ReadRecords(const BatchHeader& batch, std::string_view bytes,
                                               std::vector<Record>& into) const {
  into.clear();
  for (size_t at = kBatchHeaderBytes; at < batch.size; at += into.back().size()) {
    const std::optional<Record> record =
        ReadRecord(bytes.substr(at, batch.size - at), batch.position + at);
    if (!record) return batch.position + at;
    into.push_back(*record);
  }
  return std::nullopt;
}

RecordKind KindOf(const wire::StoredMessage& stored) {
  return stored.queued ? RecordKind::kQueuedMessage : RecordKind::kWaitingMessage;
}

size_t PayloadSize(const wire::StoredMessage& stored) {
  return sizeof stored.topic + wire::EncodedSize(stored.message);
}

void WritePayload(char* to, const wire::StoredMessage& stored) {
  StoreBig(to, Raw(stored.topic));
  wire::WriteMessage(to + sizeof stored.topic, stored.message);
}

std::optional<wire::StoredMessage> ReadMessage(const Record& record) {
  const bool queued = record.kind == RecordKind::kQueuedMessage;
  if (!queued && record.kind != RecordKind::kWaitingMessage) return {};
  ByteReader in(record.payload);
  const wire::StoredMessage stored{
      .topic = TopicId{in.Int<uint32_t>()}, .queued = queued, .message = wire::ReadMessage(in)};
  if (!in.finished() || stored.message.position != record.position) return {};
  return stored;
}

}  // namespace settle::store
