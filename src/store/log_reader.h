#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/pages.h"
#include "store/log_format.h"
#include "store/options.h"
#include "store/segments.h"

namespace settle::store {

// Large pieces of the log, recently read. Queues are interleaved in the log, so the readers of a
// backlog want the same pieces at about the same time. Thread-safe.
class BlockCache {
 public:
  struct Block {
    Position start{};
    char* memory = nullptr;
    size_t size = 0;  // How much is valid; 0 while it loads.
    int pins = 0;
    bool loading = false;
    uint64_t last_used = 0;

    [[nodiscard]] bool Holds(Position position) const {
      return position >= start && position < start + size;
    }
  };

  // Requires: fewer threads use it than it has blocks.
  explicit BlockCache(const Options& options);

  // Pins the block that holds `position`, reading it if need be; null if the file ends before that.
  // Bytes from `written` on are not yet final, and are left out.
  Result<Block*> Pin(const Segments::Segment& segment, Position position, Position written);
  void Unpin(Block& block);

  [[nodiscard]] size_t block_bytes() const { return block_bytes_; }

 private:
  size_t block_bytes_;
  Pages memory_;
  std::mutex mutex_;
  std::condition_variable loaded_;
  std::vector<Block> blocks_;
  uint64_t uses_ = 0;
};

// Reads records from the disk, and checks them, for one job on one thread. It blocks.
class LogReader {
 public:
  // Sees only what is before `written`.
  LogReader(Segments& segments, BlockCache& cache, LogFormat format, Position written);
  LogReader(const LogReader&) = delete;
  LogReader& operator=(const LogReader&) = delete;
  ~LogReader() { Unpin(); }

  // Says that `count` records between these positions are about to be read. If they lie close
  // together they come through the block cache; if not, one by one.
  void Expect(size_t count, Position first, Position last);

  // Fails with kNotFound if cleaning has taken it, and otherwise with kCorrupt unless an intact
  // record is there. Valid until the next call.
  Result<Record> Read(Position position);
  // The same, with one read fewer.
  Result<Record> Read(Position position, size_t size);

 private:
  Result<std::string_view> Fetch(Position position, size_t size);
  Status MoveTo(Position position);
  void Unpin();
  Result<std::string_view> FetchAlone(Position position, size_t size);
  Result<std::string_view> FetchFromBlock(Position position, size_t at_most);

  Segments& segments_;
  BlockCache& cache_;
  LogFormat format_;
  Position written_;
  bool dense_ = false;
  Segments::Segment segment_;
  BlockCache::Block* block_ = nullptr;  // Of that segment.
  std::string scratch_;
};

}  // namespace settle::store
