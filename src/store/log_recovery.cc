#include "store/log_recovery.h"

#include <algorithm>

namespace settle::store {
namespace {

// After a failed sync the kernel may show bytes that it will never write, and a second sync would
// succeed without them. Writing them again makes that sync mean something.
// Requires: the range is within one segment.
Status RewriteAndSync(Segments& segments, Position from, Position to) {
  SETTLE_ASSIGN(const auto segment, segments.Open(from, Access::kDirect));
  const Pages buffer(1 * kMiB);
  for (Position at = from; at < to; at = at + buffer.size()) {
    const std::span<char> piece = buffer.span().first(std::min(buffer.size(), to - at));
    SETTLE_ASSIGN(const size_t read, segment.file->Read(at - segment.base, piece));
    SETTLE_TRY(segment.file->Write(at - segment.base, {piece.data(), read}));
  }
  return segment.file->Sync();
}

// Old bytes left beyond the end could pass for part of a new batch that is torn in its turn.
Status CutAt(Segments& segments, const LogMark& end) {
  SETTLE_TRY(segments.RemoveAfter(end.segment));
  SETTLE_ASSIGN(const auto segment, segments.Open(end.segment, Access::kDirect));
  SETTLE_TRY(segment.file->Truncate(end.position - end.segment));
  return segment.file->Sync();
}

}  // namespace

Result<LogMark> RecoverLog(Segments& segments, LogFormat format, const LogMark& from,
                           Position known_synced,
                           const std::function<Status(const Record&)>& replay) {
  if (segments.BaseOf(from.position) != from.segment) return Fail(segments.Missing(from.segment));

  LogMark end = from;
  Position synced = std::max(from.position, known_synced);
  LogScanner scanner(segments, format, from.position);
  while (true) {
    SETTLE_ASSIGN(const auto batch, scanner.Next());
    if (!batch) break;
    for (const Record& record : batch->records) SETTLE_TRY(replay(record));
    synced = std::max(synced, batch->header.synced);
    end.position = batch->header.end();
    end.epoch = batch->header.epoch;
    if (batch->header.closes_segment) end.segment = end.position;
  }

  SETTLE_ASSIGN(const bool vouched, scanner.LaterBatchVouches());
  if (vouched || end.position < synced) return Fail(segments.Damage(scanner.fault()));

  SETTLE_TRY(RewriteAndSync(segments, synced, end.position));
  SETTLE_TRY(CutAt(segments, end));
  return end;
}

}  // namespace settle::store
