#include "store/log_reader.h"

#include <algorithm>
#include <utility>

#include "base/check.h"

namespace settle::store {

BlockCache::BlockCache(const Options& options)
    : block_bytes_(options.read_block_bytes), memory_(options.read_blocks * block_bytes_) {
  memory_.PreferHuge();
  for (size_t offset = 0; offset < memory_.size(); offset += block_bytes_) {
    blocks_.push_back({.memory = memory_.data() + offset});
  }
}

Result<BlockCache::Block*> BlockCache::Pin(const Segments::Segment& segment, Position position,
                                           Position written) {
  const size_t offset = RoundDown(position - segment.base, block_bytes_);
  const Position start = segment.base + offset;

  std::unique_lock lock(mutex_);
  const auto on_its_way = [start](const Block& block) {
    return block.loading && block.start == start;
  };
  loaded_.wait(lock, [&] { return std::ranges::none_of(blocks_, on_its_way); });
  auto block = std::ranges::find_if(blocks_, [&](const Block& b) { return b.Holds(position); });
  if (block == blocks_.end()) {
    block = std::ranges::min_element(blocks_, {},
                                     [](const Block& b) { return std::pair(b.pins, b.last_used); });
    SETTLE_CHECK(block->pins == 0);
    *block = {.start = start, .memory = block->memory, .pins = 1, .loading = true};
    lock.unlock();
    const Result<size_t> read =
        segment.file->Read(offset, {block->memory, std::min(block_bytes_, written - start)});
    lock.lock();
    *block = {.start = start, .memory = block->memory, .size = read.value_or(0)};
    loaded_.notify_all();
    SETTLE_TRY(read);
    if (!block->Holds(position)) return nullptr;
  }
  ++block->pins;
  block->last_used = ++uses_;
  return &*block;
}

void BlockCache::Unpin(Block& block) {
  const std::lock_guard lock(mutex_);
  --block.pins;
}

LogReader::LogReader(Segments& segments, BlockCache& cache, LogFormat format, Position written)
    : segments_(segments), cache_(cache), format_(format), written_(written) {}

void LogReader::Expect(size_t count, Position first, Position last) {
  constexpr size_t kRecordsWorthABlock = 4;
  dense_ = count >= kRecordsWorthABlock && first <= last &&
           (last - first) / count <= cache_.block_bytes() / kRecordsWorthABlock;
}

Result<Record> LogReader::Read(Position position) {
  SETTLE_ASSIGN(const std::string_view header, Fetch(position, kRecordHeaderBytes));
  return Read(position, LogFormat::ClaimedRecordSize(header));
}

Result<Record> LogReader::Read(Position position, size_t size) {
  SETTLE_ASSIGN(const std::string_view bytes, Fetch(position, size));
  const std::optional<Record> record = format_.ReadRecord(bytes, position);
  if (!record) return Fail(segments_.Damage(position));
  return *record;
}

// Gives nothing for a range that cannot be a record's.
Result<std::string_view> LogReader::Fetch(Position position, size_t size) {
  if (position >= written_ || size > std::min(written_ - position, kMaxBatchBytes)) return {};
  if (block_ == nullptr || !block_->Holds(position)) {
    SETTLE_TRY(MoveTo(position));
    if (!dense_ || segment_.kept) return FetchAlone(position, size);
  }

  SETTLE_ASSIGN(std::string_view piece, FetchFromBlock(position, size));
  if (piece.size() == size) return piece;
  for (scratch_ = piece; scratch_.size() < size; scratch_ += piece) {
    SETTLE_ASSIGN(piece, FetchFromBlock(position + scratch_.size(), size - scratch_.size()));
  }
  return scratch_;
}

// Reading ahead in the growing segment could cache a page that is about to be written directly.
Status LogReader::MoveTo(Position position) {
  Unpin();
  const bool ahead = dense_ && segments_.BaseAfter(position).value_or(written_ + 1) <= written_;
  SETTLE_ASSIGN(segment_, segments_.Open(position, ahead ? Access::kInOrder : Access::kScattered));
  return {};
}

void LogReader::Unpin() {
  if (block_ != nullptr) cache_.Unpin(*std::exchange(block_, nullptr));
}

Result<std::string_view> LogReader::FetchAlone(Position position, size_t size) {
  SETTLE_ASSIGN(const uint64_t offset, segment_.OffsetOf(position));
  scratch_.resize(size);
  SETTLE_ASSIGN(const size_t read, segment_.file->Read(offset, scratch_));
  return std::string_view(scratch_).substr(0, read);
}

Result<std::string_view> LogReader::FetchFromBlock(Position position, size_t at_most) {
  if (block_ == nullptr || !block_->Holds(position)) {
    Unpin();
    SETTLE_ASSIGN(block_, cache_.Pin(segment_, position, written_));
    if (block_ == nullptr) return Fail(segments_.Damage(position));
  }
  return std::string_view(block_->memory, block_->size).substr(position - block_->start, at_most);
}

}  // namespace settle::store
