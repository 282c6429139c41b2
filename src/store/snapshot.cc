#include "store/snapshot.h"

#include <algorithm>

#include "store/checkpoints.h"

namespace settle::store {

Result<Snapshot> ListSnapshot(Disk& disk, const Segments& segments, Position checkpoint) {
  Snapshot snapshot{checkpoint};
  const auto add = [&](const std::string& path, uint64_t most = ~uint64_t{0}) -> Status {
    SETTLE_ASSIGN(const auto file, disk.Open(path, {}));
    SETTLE_ASSIGN(const uint64_t size, file->Size());
    snapshot.files.push_back({path, std::min(size, most)});
    return {};
  };
  for (const Extent& extent : segments.Before(checkpoint))
    SETTLE_TRY(add(Segments::PathOf(extent)));
  const Position last = segments.BaseOf(checkpoint);
  SETTLE_TRY(add(Segments::PathOf({last}), checkpoint - last));

  const std::string tables = CheckpointPath(checkpoint) + "/tables";
  SETTLE_ASSIGN(const auto names, disk.List(tables));
  for (const std::string& name : names) SETTLE_TRY(add(fmt::format("{}/{}", tables, name)));
  SETTLE_TRY(add(CheckpointPath(checkpoint) + "/state"));
  return snapshot;
}

}  // namespace settle::store
