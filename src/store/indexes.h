#pragma once

#include <memory>

#include "store/key_index.h"
#include "store/options.h"
#include "store/queue_index.h"
#include "store/segments.h"

namespace settle::store {

// The indexes of queues, keys and usage: the newest entries in memory, and the rest in a database
// of their own. They hold nothing that the log does not, so that can be deleted and rebuilt.
// Only the loop's thread may use it, except as noted.
class Indexes {
 public:
  // What one checkpoint saves.
  struct Frozen {
    std::shared_ptr<const IndexRuns> queues;
    std::shared_ptr<const KeyRuns> keys;
  };

  // Discards a database that is damaged, or is of another log. It blocks.
  static Result<Indexes> Open(const Machine& machine, const Options& options, LogFormat format);

  // At Open(), the messages before this position were all saved.
  [[nodiscard]] Position coverage_at_start() const { return coverage_at_start_; }

  // Indexes what it lacked then of the log before `position`. It blocks.
  Status ExtendTo(Position position, Segments& segments);

  void Add(const wire::StoredMessage& stored);

  // Whether memory holds so many times what makes a checkpoint due.
  [[nodiscard]] bool BuiltUp(size_t times_the_limit) const;

  // As for Tables. Save() blocks, and is for another thread; `coverage` is where the entries end.
  Frozen Freeze() { return {recent_.Freeze(), recent_keys_.Freeze()}; }
  Status Save(const Frozen& frozen, const Segments& segments, Position coverage) const;
  void DropFrozen();

  [[nodiscard]] const RecentIndex& recent() const { return recent_; }
  [[nodiscard]] const RecentKeys& recent_keys() const { return recent_keys_; }

  // Any thread may use these.
  [[nodiscard]] const SavedIndex& saved() const { return saved_; }
  [[nodiscard]] const SavedKeys& saved_keys() const { return saved_keys_; }
  [[nodiscard]] Database& database() const { return *database_; }

 private:
  Indexes(std::unique_ptr<Database> database, const Options& options, LogFormat format);
  static Result<Indexes> OpenAsItIs(const Machine& machine, const Options& options,
                                    LogFormat format);

  std::unique_ptr<Database> database_;
  Options options_;
  LogFormat format_;
  Position coverage_at_start_{};
  RecentIndex recent_;
  RecentKeys recent_keys_;
  SavedIndex saved_{*database_};
  SavedKeys saved_keys_{*database_};
};

}  // namespace settle::store
