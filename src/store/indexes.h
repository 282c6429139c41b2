#pragma once

#include <memory>

#include "store/log.h"
#include "store/options.h"
#include "store/queue_index.h"
#include "store/saved_keys.h"
#include "store/segments.h"

namespace settle::store {

// The indexes of queues, keys and usage: the newest entries in memory, and the rest in a
// directory of their own. They hold nothing that the log does not, so that can be deleted and
// rebuilt. Only the loop's thread may use it, except as noted.
class Indexes {
 public:
  // The messages before these positions are all saved. This is stored: see base/archive.h.
  struct Coverage {
    uint64_t log_id = 0;
    Position queues{};
    Position keys{};  // Lags, within one segment, so that a light load makes few files.
  };

  // What one checkpoint saves.
  struct Frozen {
    Coverage coverage;
    std::shared_ptr<const IndexRuns> queues;
    std::shared_ptr<const KeyRuns> keys;
  };

  // Discards a database that is damaged, or is of another log. It blocks.
  static Result<Indexes> Open(const Machine& machine, const Options& options, LogFormat format);

  // At Open(), the messages before this position were all saved.
  [[nodiscard]] Position coverage_at_start() const { return at_start_.queues; }

  // Indexes what it lacked then of the log before `position`. It blocks.
  Status ExtendTo(Position position, Segments& segments);

  // Leaves out what was saved then.
  void Add(const wire::StoredMessage& stored);

  // Whether memory holds so many times what makes a checkpoint due.
  [[nodiscard]] bool BuiltUp(size_t times_the_limit) const;

  // As for Tables. `end` is where the entries end. Save() blocks, and is for another thread.
  Frozen Freeze(const LogMark& end, bool all_keys = false);
  Status Save(const Frozen& frozen, const Segments& segments) const;
  void DropFrozen();

  [[nodiscard]] const RecentIndex& recent() const { return recent_; }
  [[nodiscard]] const RecentKeys& recent_keys() const { return recent_keys_; }

  // Any thread may use these.
  [[nodiscard]] const SavedIndex& saved() const { return saved_; }
  [[nodiscard]] SavedKeys& saved_keys() const { return *saved_keys_; }
  [[nodiscard]] Database& database() const { return *database_; }

 private:
  Indexes(Disk& disk, std::unique_ptr<Database> database, const Options& options, LogFormat format);
  static Result<Indexes> OpenAsItIs(const Machine& machine, const Options& options,
                                    LogFormat format);

  std::unique_ptr<Database> database_;
  Options options_;
  LogFormat format_;
  Coverage at_start_;
  Position keys_frozen_until_{};
  RecentIndex recent_;
  RecentKeys recent_keys_;
  SavedIndex saved_{*database_};
  std::unique_ptr<SavedKeys> saved_keys_;
};

}  // namespace settle::store
