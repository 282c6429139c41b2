#include "offline/salvage.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace settle::offline {
namespace {

// A message says its own position, so it can be checked with no header or map to lead to it.
std::optional<store::Record> MessageAtFront(store::LogFormat format, std::string_view bytes) {
  constexpr size_t kPositionInMessage = 28;
  constexpr size_t kPositionAt = store::kRecordHeaderBytes + sizeof(TopicId) + kPositionInMessage;
  if (bytes.size() < kPositionAt + sizeof(Position)) return std::nullopt;
  const auto kind = static_cast<store::RecordKind>(bytes[store::kRecordHeaderBytes - 1]);
  if (kind != store::RecordKind::kQueuedMessage && kind != store::RecordKind::kWaitingMessage) {
    return std::nullopt;
  }
  // Its size is there twice, which spares nearly every false start a checksum.
  const size_t envelope = store::kRecordHeaderBytes + sizeof(TopicId);
  if (store::LogFormat::ClaimedRecordSize(bytes) !=
      envelope + LoadBig<uint32_t>(&bytes[envelope])) {
    return std::nullopt;
  }
  return format.ReadRecord(bytes, Position{LoadBig<uint64_t>(&bytes[kPositionAt])});
}

}  // namespace

Result<std::string> ReadWhatCanBe(Disk& disk, const std::string& path) {
  const Result<std::shared_ptr<File>> opened = disk.Open(path, {});
  if (!opened && opened.error().code == Code::kNotFound) return "";
  SETTLE_ASSIGN(const std::shared_ptr<File> file, opened);
  SETTLE_ASSIGN(const uint64_t size, file->Size());
  std::string bytes(size, '\0');
  if (file->Read(0, bytes)) return bytes;
  for (uint64_t at = 0; at < size; at += kBlockBytes) {
    std::ignore = file->Read(at, std::span(bytes).subspan(at, std::min(kBlockBytes, size - at)));
  }
  return bytes;
}

Status SalvageFile(Disk& disk, store::LogFormat format, const std::string& path,
                   const VisitMessage& visit) {
  SETTLE_ASSIGN(const std::string bytes, ReadWhatCanBe(disk, path));
  for (std::string_view rest = bytes; !rest.empty();) {
    const std::optional<store::Record> record = MessageAtFront(format, rest);
    const auto stored = record ? store::ReadMessage(*record) : std::nullopt;
    if (stored) SETTLE_TRY(visit(*record, *stored));
    rest.remove_prefix(stored ? record->size() : 1);
  }
  return {};
}

}  // namespace settle::offline
