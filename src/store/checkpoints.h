#pragma once

#include <memory>
#include <set>
#include <string>

#include "base/disk.h"
#include "store/database.h"
#include "store/log.h"

// The directory of checkpoints. Each is the broker's state and a copy of the tables, as they stood
// at one mark in the log. Every function here blocks.

namespace settle::store {

struct Checkpoint {
  uint64_t log_id = 0;
  LogMark mark;
  std::string state;  // Empty in the first, which is written when the directory is set up.
};

struct RestoredCheckpoint {
  Checkpoint checkpoint;
  std::unique_ptr<Database> tables;  // A working copy.
  Position known_synced{};           // The newest checkpoint's position, even if that is damaged.
};

// Oldest first.
Result<std::vector<Position>> ListCheckpoints(Disk& disk);
std::string CheckpointPath(Position position);

// Fails with kCorrupt if it is damaged. Only one may be open at a time.
Result<RestoredCheckpoint> OpenCheckpoint(Disk& disk, DatabaseEngine& databases, Position position);
Status RemoveCheckpoint(Disk& disk, Position position);

// Atomically replaces the state of a published one.
Status AmendCheckpoint(Disk& disk, const Checkpoint& checkpoint);

// Opens the newest checkpoint that is intact. In a directory that has never held a record, it
// first sets up an empty log with the id `new_log_id`.
Result<RestoredCheckpoint> RestoreCheckpoint(Disk& disk, DatabaseEngine& databases,
                                             uint64_t new_log_id);

// Publishes a checkpoint atomically, then removes all but the newest two and `pinned`. After
// kNoSpace it may be tried again. Requires: the log is synced up to its mark, and `tables` holds
// exactly what came before that.
Status PublishCheckpoint(Disk& disk, const Checkpoint& checkpoint, Database& tables,
                         const std::set<Position>& pinned = {});

}  // namespace settle::store
