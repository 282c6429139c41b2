#include "store/checkpoints.h"

#include <ranges>
#include <vector>

#include "base/archive.h"
#include "base/logging.h"
#include "store/sealed_file.h"
#include "store/segments.h"

namespace settle::store {
namespace {

constexpr const char* kDirectory = "checkpoints";
constexpr const char* kWorkingTables = "tables";
// A checkpoint is built, and taken apart, under this name, so one under its own name is whole.
constexpr const char* kUnfinished = "checkpoints/unfinished";
constexpr size_t kKept = 2;

Status SetUp(Disk& disk, DatabaseEngine& databases, uint64_t log_id) {
  SETTLE_ASSIGN(const auto names, disk.List(Segments::kDirectory));
  for (const std::string& name : names) {
    SETTLE_ASSIGN(const auto file, disk.Open(fmt::format("{}/{}", Segments::kDirectory, name), {}));
    if (file->Size() == 0) continue;
    return Fail(Code::kCorrupt, "{} is empty although there is a log: restore it from a copy",
                disk.FullPath(kDirectory));
  }
  SETTLE_TRY(Segments(disk).Create(Position{}));
  SETTLE_TRY(disk.Remove(kWorkingTables));
  SETTLE_ASSIGN(const auto tables, databases.Open(kWorkingTables));
  return PublishCheckpoint(disk, {.log_id = log_id}, *tables);
}

}  // namespace

std::string CheckpointPath(Position position) {
  return fmt::format("{}/{}", kDirectory, PositionName(position));
}

Result<std::vector<Position>> ListCheckpoints(Disk& disk) {
  SETTLE_ASSIGN(const auto names, disk.List(kDirectory));
  std::vector<Position> positions;
  for (const std::string& name : names) {
    if (const auto position = ParsePositionName(name)) positions.push_back(*position);
  }
  return positions;
}

Status RemoveCheckpoint(Disk& disk, Position position) {
  SETTLE_TRY(disk.Remove(kUnfinished));
  SETTLE_TRY(disk.Rename(CheckpointPath(position), kUnfinished));
  SETTLE_TRY(disk.SyncDirectory(kDirectory));
  return disk.Remove(kUnfinished);
}

Result<RestoredCheckpoint> OpenCheckpoint(Disk& disk, DatabaseEngine& databases,
                                          Position position) {
  const std::string path = CheckpointPath(position);
  SETTLE_ASSIGN(const std::string bytes, ReadSealedFile(disk, path + "/state"));
  std::optional<Checkpoint> checkpoint = Decode<Checkpoint>(bytes);
  if (!checkpoint || checkpoint->mark.position != position) {
    return Fail(Code::kCorrupt, "{}/state does not belong there", disk.FullPath(path));
  }
  SETTLE_TRY(disk.Remove(kWorkingTables));
  SETTLE_ASSIGN(auto tables, databases.OpenFromCopy(path + "/tables", kWorkingTables));
  return RestoredCheckpoint{std::move(*checkpoint), std::move(tables)};
}

Status AmendCheckpoint(Disk& disk, const Checkpoint& checkpoint) {
  const std::string path = CheckpointPath(checkpoint.mark.position);
  SETTLE_TRY(WriteSealedFile(disk, path + "/amended", Encode(checkpoint)));
  SETTLE_TRY(disk.Rename(path + "/amended", path + "/state"));
  return disk.SyncDirectory(path);
}

Result<RestoredCheckpoint> RestoreCheckpoint(Disk& disk, DatabaseEngine& databases,
                                             uint64_t new_log_id) {
  SETTLE_TRY(disk.MakeDirectory(kDirectory));
  SETTLE_TRY(disk.MakeDirectory(Segments::kDirectory));
  // The last process may have died between a change and its sync.
  SETTLE_TRY(disk.SyncDirectory(""));
  SETTLE_TRY(disk.SyncDirectory(kDirectory));
  SETTLE_ASSIGN(std::vector<Position> positions, ListCheckpoints(disk));
  if (positions.empty()) {
    SETTLE_TRY(SetUp(disk, databases, new_log_id));
    positions = {Position{}};
  }

  const Position newest = positions.back();
  Result<RestoredCheckpoint> restored = OpenCheckpoint(disk, databases, newest);
  if (!restored && restored.error().code == Code::kCorrupt && positions.size() > 1) {
    LogWarning("{}; starting from the checkpoint before it", restored.error().message);
    restored = OpenCheckpoint(disk, databases, positions[positions.size() - 2]);
    // Left there, it would outlast the good one.
    if (restored) SETTLE_TRY(RemoveCheckpoint(disk, newest));
  }
  if (restored) restored->known_synced = newest;
  return restored;
}

Status PublishCheckpoint(Disk& disk, const Checkpoint& checkpoint, Database& tables,
                         const std::set<Position>& pinned) {
  const Position position = checkpoint.mark.position;
  SETTLE_ASSIGN(std::vector<Position> older, ListCheckpoints(disk));
  if (std::erase(older, position) == 0) {
    const std::string unfinished = kUnfinished;
    SETTLE_TRY(disk.Remove(unfinished));
    SETTLE_TRY(disk.MakeDirectory(unfinished));
    SETTLE_TRY(tables.CopyTo(unfinished + "/tables"));
    SETTLE_TRY(WriteSealedFile(disk, unfinished + "/state", Encode(checkpoint)));
    SETTLE_TRY(disk.SyncDirectory(unfinished));
    SETTLE_TRY(disk.Rename(unfinished, CheckpointPath(position)));
    SETTLE_TRY(disk.SyncDirectory(kDirectory));
  }
  for (const Position old : older | std::views::reverse | std::views::drop(kKept - 1)) {
    if (!pinned.contains(old)) SETTLE_TRY(RemoveCheckpoint(disk, old));
  }
  return {};
}

}  // namespace settle::store
