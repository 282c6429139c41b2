#include "store/kept_file.h"

#include <algorithm>
#include <ranges>

#include "base/bytes.h"
#include "store/sealed_file.h"

// The map is sealed: the segment's base, and for each record its distance from the base and the
// offset of its end. The file ends with the size of that.

namespace settle::store {
namespace {

constexpr size_t kMapEntryBytes = 2 * sizeof(uint32_t);

}  // namespace

Result<KeptMap> KeptMap::Read(const File& file, Position base, std::string_view path) {
  SETTLE_ASSIGN(const uint64_t file_size, file.Size());
  const auto tail = [&](uint64_t size) -> Result<std::string> {
    std::string bytes(std::min(size, file_size), '\0');
    SETTLE_TRY(file.Read(file_size - bytes.size(), bytes));
    return bytes;
  };
  SETTLE_ASSIGN(std::string bytes, tail(sizeof(uint32_t)));
  const size_t sealed_size = ByteReader(bytes).Int<uint32_t>();
  SETTLE_ASSIGN(bytes, tail(sealed_size + sizeof(uint32_t)));
  SETTLE_ASSIGN(bytes, Unseal(std::string_view(bytes).substr(0, sealed_size), path));
  if (Position{ByteReader(bytes).Int<uint64_t>()} != base) {
    return Fail(Code::kCorrupt, "{} does not belong there", path);
  }
  KeptMap map;
  map.base_ = base;
  map.entries_ = std::move(bytes.erase(0, sizeof base));
  return map;
}

size_t KeptMap::size() const { return entries_.size() / kMapEntryBytes; }

KeptMap::Entry KeptMap::At(size_t index) const {
  const char* entry = &entries_[index * kMapEntryBytes];
  const uint32_t offset = index == 0 ? 0 : LoadBig<uint32_t>(entry - sizeof(uint32_t));
  return {.position = base_ + LoadBig<uint32_t>(entry),
          .offset = offset,
          .size = LoadBig<uint32_t>(entry + sizeof(uint32_t)) - offset};
}

std::optional<KeptMap::Entry> KeptMap::Find(Position position) const {
  const auto indexes = std::views::iota(size_t{0}, size());
  const auto found = std::ranges::partition_point(
      indexes, [&](size_t index) { return At(index).position < position; });
  if (found == indexes.end() || At(*found).position != position) return std::nullopt;
  return At(*found);
}

KeptWriter::KeptWriter(File& file, LogFormat format, Position base)
    : file_(file), format_(format), base_(base) {
  AppendBig(map_, Raw(base));
}

Status KeptWriter::Add(const Record& record) {
  unwritten_.append(kRecordHeaderBytes, '\0') += record.payload;
  format_.WriteRecordHeader(std::span(unwritten_).last(record.size()), record.position,
                            record.kind);
  AppendBig(map_, static_cast<uint32_t>(record.position - base_));
  AppendBig(map_, static_cast<uint32_t>(written_ + unwritten_.size()));
  return unwritten_.size() < 512 * kKiB ? Status() : Flush();
}

Status KeptWriter::Finish() {
  const std::string sealed = Seal(map_);
  AppendBig(unwritten_ += sealed, static_cast<uint32_t>(sealed.size()));
  SETTLE_TRY(Flush());
  return file_.Sync();
}

Status KeptWriter::Flush() {
  SETTLE_TRY(file_.Write(written_, unwritten_));
  written_ += unwritten_.size();
  unwritten_.clear();
  return {};
}

}  // namespace settle::store
