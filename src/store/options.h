#pragma once

#include <cstddef>
#include <cstdint>

#include "base/disk.h"
#include "base/tasks.h"
#include "base/units.h"
#include "store/database.h"

namespace settle::store {

// What a store runs on. All of it must outlive the store, and run nothing once that is gone.
struct Machine {
  Disk& disk;
  DatabaseEngine& databases;
  Loop& loop;
  Worker& log_writer;  // One thread.
  Worker& readers;
  Worker& maintenance;  // One thread.
  Worker& cleaner;      // One thread.
};

// Sizes are multiples of kBlockBytes. Tests shrink them, so that a small run meets every boundary.
struct Options {
  // Seeds the checksums of a new log, so that no client can forge a record inside a body.
  uint64_t new_log_id = 0;

  // If false, a record counts as durable once written, and is synced a moment later.
  bool sync_every_write = true;

  // On a small volume these shrink, to a 32nd, an 8th and a 32nd of it. See Reserve.
  size_t segment_bytes = 64 * kMiB;
  size_t reserve_bytes = 512 * kMiB;
  size_t ballast_bytes = 64 * kMiB;

  size_t zero_ahead_bytes = 1 * kMiB;

  // The end of the log, in memory. A quarter of it may be waiting to commit before writers must
  // wait, and one decision may append half of it.
  size_t tail_bytes = 16 * kMiB;

  [[nodiscard]] size_t window_bytes() const { return tail_bytes / 4; }

  uint32_t key_buckets = 2048;

  // A checkpoint is due when any of these has built up since the last. Writers wait at twice that.
  size_t checkpoint_log_bytes = 256 * kMiB;
  size_t checkpoint_messages = 256 * kKiB;
  size_t checkpoint_keys = 768 * kKiB;
  size_t checkpoint_table_bytes = 8 * kMiB;
};

}  // namespace settle::store
