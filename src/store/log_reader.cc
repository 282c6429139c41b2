#include "store/log_reader.h"

#include <algorithm>
#include <utility>

namespace settle::store {
namespace {

// Copying this much that is not wanted costs about what another read would.
constexpr size_t kNeighbourDistance = 4 * kKiB;
constexpr size_t kMostBytesInRead = 128 * kKiB;
// With a record at least this often, the disk may as well read everything.
constexpr size_t kDenseDistance = 64 * kKiB;

}  // namespace

LogReader::LogReader(Segments& segments, LogFormat format, Position written, Patience patience)
    : segments_(segments), format_(format), written_(written), patience_(patience) {}

void LogReader::Expect(std::vector<Position> positions) {
  expected_ = std::move(positions);
  next_expected_ = 0;
  dense_ = expected_.size() > 1 &&
           (expected_.back() - expected_.front()) / expected_.size() <= kDenseDistance;
}

Result<Record> LogReader::Read(Position position, size_t likely_size) {
  if (position >= written_) return Fail(segments_.Damage(position));
  if (BufferedFrom(position).size() < kRecordHeaderBytes) {
    SETTLE_TRY(Fill(position, likely_size));
  }
  const size_t size = LogFormat::ClaimedRecordSize(BufferedFrom(position));
  if (size > BufferedFrom(position).size() && size <= kMaxBatchBytes) {
    SETTLE_TRY(Fill(position, size));
  }
  const std::optional<Record> record = format_.ReadRecord(BufferedFrom(position), position);
  // In a kept file, what follows a record is not what followed it in the log.
  if (segment_.kept) buffered_ = 0;
  if (!record) return Fail(segments_.Damage(position));
  return *record;
}

std::string_view LogReader::BufferedFrom(Position position) const {
  if (position < buffered_from_ || position - buffered_from_ >= buffered_) return {};
  return std::string_view(buffer_.data(), buffered_).substr(position - buffered_from_);
}

Position LogReader::LastNeighbourOf(Position position) {
  Position last = position;
  while (next_expected_ < expected_.size() && expected_[next_expected_] != position) {
    ++next_expected_;
  }
  for (const Position next : std::span(expected_).subspan(next_expected_)) {
    if (next - last > kNeighbourDistance || next - position > kMostBytesInRead) break;
    last = next;
  }
  return last;
}

Status LogReader::Fill(Position position, size_t size) {
  if (position < segment_.base || position >= segment_end_) {
    const Position next_base = segments_.BaseAfter(position).value_or(written_ + 1);
    // Reading ahead in the growing segment could cache a page that is about to be written directly.
    const bool ahead = dense_ && next_base <= written_;
    SETTLE_ASSIGN(segment_, segments_.Open(position, ahead ? Access::kInOrder : Access::kScattered,
                                           patience_));
    segment_end_ = std::min(next_base, written_);
  }
  buffered_ = 0;
  SETTLE_ASSIGN(const uint64_t offset, segment_.OffsetOf(position));
  if (!segment_.kept) size += LastNeighbourOf(position) - position;
  size = std::min(size, segment_end_ - position);
  if (buffer_.size() < size) buffer_.resize(size);
  buffered_from_ = position;
  SETTLE_ASSIGN(buffered_, segment_.file->Read(offset, std::span(buffer_).first(size), patience_));
  return {};
}

}  // namespace settle::store
