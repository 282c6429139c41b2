#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "base/pages.h"
#include "base/tasks.h"
#include "base/units.h"
#include "net/strangers.h"
#include "net/stream.h"

namespace settle::net {

struct StreamLimits {
  size_t streams = 10'000;

  // Frames up to this size never wait for memory. Larger ones share `large_frame_bytes`, and wait
  // their turn, smallest first. That must have room for the protocol's largest.
  size_t small_frame_bytes = 64 * kKiB;
  size_t large_frame_bytes = 64 * kMiB;

  // For everything else: small unfinished frames, unread replies and charges. From half of this,
  // streams read a little at a time; past it, those that hold the most are closed.
  size_t buffer_bytes = 96 * kMiB;
  size_t charge_bytes_per_stream = 32 * kMiB;

  // Output buffers that are kept for reuse, beyond those budgets. Unless the allocator has been
  // told to keep its heap, it gives large ones back to the system after each write.
  size_t spare_buffers = 0;

  int first_frame_sweeps = 30;
  int frame_sweeps = 60;
  int idle_sweeps = 120;
  int finish_sweeps = 5;
};

// The open streams of one loop, and the memory and time limits that they share.
class StreamPool {
 public:
  static constexpr Duration kSweepPeriod = 1s;

  // `loop` must run nothing once the pool is destroyed.
  StreamPool(Loop& loop, StreamLimits limits);

  // Starts reading. A full pool first closes a stream that is anonymous or has yet to send a frame,
  // which may be this one.
  void Add(const std::shared_ptr<Stream>& stream);

  // Until MoveAll(), no stream takes any more input.
  void Freeze() { frozen_ = true; }

  // Empties the pool. Each stream that can move gives `take` its socket, and the rest are closed.
  void MoveAll(const Accept& take);

  // Comes before the pool is destroyed, since a stream may outlive it.
  void CloseAll();

  // Enforces the time limits. Call it every kSweepPeriod.
  void Sweep();

  [[nodiscard]] size_t size() const { return streams_.size(); }
  [[nodiscard]] size_t bytes_held() const { return buffered_ + reserved_; }

 private:
  friend class Stream;

  uint64_t NextId() { return ++last_id_; }
  [[nodiscard]] size_t ReadAllowance() const;
  void Remove(Stream& stream);
  void OnFrame(Stream& stream);
  void Classify(const Stream& stream);
  void Reserve(Stream& stream);
  void Unreserve(Stream& stream);
  void AdmitStarved();
  void Account(Stream& stream, size_t bytes);
  void LendSpare(std::string& output);
  void KeepAsSpare(std::string& output);
  void FlushSoon(std::shared_ptr<Stream> stream);

  Loop& loop_;
  StreamLimits limits_;
  Pages read_buffer_{256 * kKiB};
  uint64_t last_id_ = 0;
  std::map<uint64_t, std::shared_ptr<Stream>> streams_;
  Strangers strangers_;
  std::set<std::pair<size_t, uint64_t>> starved_;  // Frame size, and the stream that waits for it.
  std::vector<std::shared_ptr<Stream>> to_flush_;
  std::vector<std::string> spares_;
  bool frozen_ = false;
  size_t buffered_ = 0;
  size_t reserved_ = 0;
};

}  // namespace settle::net
