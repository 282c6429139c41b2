#include "store/segment_writer.h"

#include <algorithm>

namespace settle::store {

SegmentWriter::SegmentWriter(Segments& segments, const Options& options)
    : segments_(segments),
      segment_bytes_(options.segment_bytes),
      zeros_(options.zero_ahead_bytes) {}

Status SegmentWriter::Perform(const Write& write) {
  if (!current_.file) {
    SETTLE_ASSIGN(current_, segments_.Open(write.position, Access::kDirect));
  }
  // The next file comes first, so that recovery can tell a lost file from one never made.
  Segments::Segment next;
  if (write.closes_segment) {
    SETTLE_ASSIGN(next, segments_.Create(write.position + write.size()));
  }

  uint64_t offset = write.position - current_.base;
  // A leader on a smaller volume ends its segments sooner, and no zeros may be left past the end.
  if (write.closes_segment && zeroed_until_ > offset + write.size()) {
    SETTLE_TRY(current_.file->Truncate(offset));
    SETTLE_TRY(current_.file->Sync());
  }
  for (const std::string_view piece : write.pieces) {
    if (!piece.empty()) SETTLE_TRY(current_.file->Write(offset, piece));
    offset += piece.size();
  }
  constexpr size_t kSmallWrite = 32 * kKiB;
  if (!write.closes_segment && write.size() <= kSmallWrite && offset >= zeroed_until_)
    ZeroAhead(offset);
  if (write.sync) SETTLE_TRY(current_.file->Sync());

  if (write.closes_segment) {
    current_ = std::move(next);
    zeroed_until_ = 0;
  }
  return {};
}

// Syncing over blocks that already exist touches no file system metadata, and takes about half as
// long. Writing everything twice would halve the bandwidth, so only light loads get this.
void SegmentWriter::ZeroAhead(uint64_t from) {
  zeroed_until_ = std::min(from + zeros_.size(), segment_bytes_);
  if (zeroed_until_ <= from) return;
  // Nothing depends on these bytes, so a failure is left for a write that matters to find.
  std::ignore = current_.file->Write(from, {zeros_.data(), zeroed_until_ - from});
}

}  // namespace settle::store
