#pragma once

#include <string>
#include <vector>

#include "base/disk.h"
#include "store/segments.h"

namespace settle::store {

struct SnapshotFile {
  std::string path;
  uint64_t size = 0;  // The file may be longer.
};

// A checkpoint and the log up to it: all that a data directory needs.
struct Snapshot {
  Position position{};
  std::vector<SnapshotFile> files;
};

// Requires: nothing is cleaning, and the checkpoint is there. It blocks.
Result<Snapshot> ListSnapshot(Disk& disk, const Segments& segments, Position checkpoint);

}  // namespace settle::store
