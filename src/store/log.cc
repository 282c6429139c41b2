#include "store/log.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/check.h"

namespace settle::store {
namespace {

// How often the log is synced if not every write is, and how soon its last batch is vouched for.
constexpr Duration kTickPeriod = 100ms;

}  // namespace

Log::Log(const Machine& machine, const Options& options, Segments& segments, LogFormat format,
         std::function<void(Status)> on_write)
    : machine_(machine),
      options_(options),
      format_(format),
      on_write_(std::move(on_write)),
      writer_(segments, options),
      capacity_(options.tail_bytes),
      ring_(2 * capacity_) {
  SETTLE_CHECK(capacity_ <= kMaxBatchBytes);
  ring_.PreferHuge();
}

void Log::Start(const LogMark& end) {
  epoch_ = end.epoch;
  segment_ = end.segment;
  cached_from_ = synced_ = written_ = horizon_ = end_ = end.position;
}

Position Log::Reserve(size_t size) {
  if (!open_batch_) OpenBatch();
  horizon_ = *open_batch_ + 1;
  const Position position = std::exchange(end_, end_ + size);
  SETTLE_CHECK(end_ - written_ + 2 * kBlockBytes <= capacity_);
  return position;
}

Record Log::Finish(Position position, RecordKind kind) {
  const std::span<char> record(At(position), end_ - position);
  format_.WriteRecordHeader(record, position, kind);
  const char* ring_end = ring_.data() + capacity_;
  if (const ptrdiff_t overhang = record.data() + record.size() - ring_end; overhang > 0) {
    std::memcpy(ring_.data(), ring_end, overhang);
  }
  return {position, kind, {&record[kRecordHeaderBytes], record.size() - kRecordHeaderBytes}};
}

void Log::OpenBatch() {
  open_batch_ = std::exchange(end_, end_ + kBatchHeaderBytes);
  WriteSoon();
}

LogMark Log::Seal() {
  if (open_batch_) {
    BatchHeader batch{.position = *open_batch_,
                      .size = static_cast<uint32_t>(end_ - *open_batch_),
                      .epoch = epoch_};
    std::memset(At(end_), 0, batch.end() - end_);
    end_ = batch.end();
    batch.closes_segment = end_ - segment_ >= options_.segment_bytes;
    if (batch.closes_segment) segment_ = end_;
    sealed_.push_back(batch);
    open_batch_.reset();
  }
  return {.position = end_, .segment = segment_, .epoch = epoch_};
}

void Log::RequestSync() {
  sync_requested_ = true;
  WriteSoon();
}

void Log::Tick(MonoTime now) {
  if (now - last_tick_ < kTickPeriod) return;
  last_tick_ = now;
  if (synced_ < written_) {
    RequestSync();
  } else if (!writing_ && declared_synced_ < horizon_) {
    // Without a later batch to say that it was synced, damage to the last one would look like a
    // torn write, and be cut off. An empty batch is enough.
    OpenBatch();
  }
}

std::optional<Record> Log::Read(Position position) const {
  if (position >= end_) return {};
  return format_.ReadRecord({At(position), end_ - position}, position);
}

void Log::WriteSoon() {
  if (!std::exchange(writing_, true)) machine_.loop.Post([this] { StartWrite(); });
}

void Log::StartWrite() {
  Seal();
  SegmentWriter::Write write{.position = written_};
  Position until = written_;
  for (; !sealed_.empty() && !write.closes_segment; sealed_.pop_front()) {
    BatchHeader& batch = sealed_.front();
    declared_synced_ = batch.synced = synced_;
    format_.WriteBatchHeader(At(batch.position), batch);
    write.closes_segment = batch.closes_segment;
    until = batch.end();
  }
  const size_t size = until - written_;
  const size_t before_wrap = std::min(size, capacity_ - Raw(written_) % capacity_);
  write.pieces = {{{At(written_), before_wrap}, {ring_.data(), size - before_wrap}}};
  // A write that stops at the end of a segment leaves a request standing for what follows.
  write.sync =
      write.closes_segment || std::exchange(sync_requested_, false) || options_.sync_every_write;
  Perform(write);
}

void Log::RetryWrite() {
  if (stalled_) Perform(*std::exchange(stalled_, std::nullopt));
}

void Log::Perform(const SegmentWriter::Write& write) {
  RunThen(
      machine_.log_writer, [this, write] { return writer_.Perform(write); },
      [this, write](Status status) { OnWritten(write, std::move(status)); });
}

void Log::OnWritten(const SegmentWriter::Write& write, Status status) {
  if (status) {
    written_ = write.position + write.size();
    if (write.sync) synced_ = written_;
    if (synced_ == end_) sync_requested_ = false;
    // The disk gets its next work before the replies go out.
    writing_ = written_ < end_ || sync_requested_;
    if (writing_) StartWrite();
  } else if (status.error().code == Code::kNoSpace) {
    stalled_ = write;
  }
  on_write_(std::move(status));
}

}  // namespace settle::store
