#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <span>

#include "base/disk.h"
#include "store/database.h"
#include "store/recent_keys.h"

namespace settle::store {

// All older keys: a file for each run, and a row of the index database that describes it. A search
// makes one small read of each file in its scope. Calls block unless told not to. Thread-safe.
class SavedKeys {
 public:
  static constexpr const char* kDirectory = "index/keys";

  SavedKeys(Disk& disk, Database& database) : disk_(disk), database_(database) {}

  // Comes first. Fails with kCorrupt if a file is missing.
  Status Load();

  // Writes the files, and adds their rows for the caller to write.
  Status Save(const KeyRuns& runs, RowChanges& rows);

  // As RecentKeys::Find(), until `visit` returns false.
  Status Find(const KeyScope& scope, Patience patience, const std::function<bool(Position)>& visit);

  // Removes the keys of those messages from `from` up to `to` that are not among the sorted
  // `survivors`.
  Status Prune(Position from, Position to, std::span<const Position> survivors);

 private:
  struct OpenFile;

  std::vector<KeyRun> RunsIn(const KeyScope& scope);
  // Null if the run has been pruned away.
  Result<std::shared_ptr<const OpenFile>> Open(const KeyRun& run, Patience patience);
  Status Write(const LoadedKeyRun& run);
  Status Remove(const KeyRun& run);
  void Close(const KeyRun& run);

  Disk& disk_;
  Database& database_;
  std::mutex changing_;              // Held while a file is written, removed or opened.
  std::mutex mutex_;                 // For what follows. Never held while waiting for the disk.
  std::map<Position, KeyRun> runs_;  // By their last positions.
  std::deque<std::shared_ptr<const OpenFile>> open_;
};

}  // namespace settle::store
