#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "store/checkpoints.h"
#include "store/cleaner.h"
#include "store/cuts.h"
#include "store/indexes.h"
#include "store/log.h"
#include "store/log_scanner.h"
#include "store/messages.h"
#include "store/options.h"
#include "store/reserve.h"
#include "store/snapshot.h"
#include "store/tables.h"

namespace settle::store {

// Everything that one node keeps: the log, its indexes, the tables and their checkpoints.
// Only the loop's thread may use it.
class Store {
 public:
  // Told, from the loop, when durable() moves, when a checkpoint is published, and when the disk
  // fails. After a failure nothing more becomes durable, and the process should stop. A full disk
  // is no failure: the work waits for space.
  using OnProgress = std::function<void(const Status&)>;

  // What recovery finds: a checkpoint's state, then each record after it.
  class Replay {
   public:
    virtual ~Replay() = default;
    virtual Status OnCheckpoint(std::string_view state) = 0;
    virtual void OnMessage(const wire::StoredMessage& stored) = 0;
    virtual Status OnChange(std::string_view change, Position position) = 0;
  };

  // Opens or sets up a data directory. It blocks. Call Recover() next; until then, only tables()
  // may be used.
  static Result<std::unique_ptr<Store>> Open(const Machine& machine, const Options& options);

  // Blocks. Heals a torn tail and rebuilds a lost index. Damage to synced data fails with kCorrupt.
  Status Recover(Replay& replay);

  // Comes before the first append.
  void Watch(OnProgress on_progress) { on_progress_ = std::move(on_progress); }

  // Whether a decision may append now; see Log::HasRoom(). If not, wait for progress.
  [[nodiscard]] bool HasRoom() const { return log_.HasRoom() && !BuiltUp(2); }

  // Gives the message its position, and enters it in its queue's index if it is queued.
  void Append(wire::StoredMessage& stored);
  Position AppendChange(std::string_view change);

  void RequestSync() { log_.RequestSync(); }
  void Tick(MonoTime now);

  [[nodiscard]] Headroom headroom() const { return reserve_.headroom(); }
  [[nodiscard]] Disk& disk() { return machine_.disk; }
  [[nodiscard]] Loop& loop() { return machine_.loop; }
  [[nodiscard]] Worker& readers() { return machine_.readers; }
  [[nodiscard]] const Log& log() const { return log_; }
  [[nodiscard]] Tables& tables() { return tables_; }
  [[nodiscard]] Messages& messages() { return messages_; }

  // How many of the queue's messages are at `position` or later. Requires: no checkpoint past
  // `position` has been published.
  [[nodiscard]] int64_t CountFrom(QueueId queue, Position position) const {
    return indexes_.recent().CountFrom(queue, position);
  }

  // Whether so much has built up that a checkpoint is due.
  [[nodiscard]] bool NeedsCheckpoint() const { return BuiltUp(1); }
  // Whether any record is newer than the last checkpoint begun.
  [[nodiscard]] bool changed() const { return log_.horizon() > checkpointed_; }
  [[nodiscard]] bool checkpointing() const { return pending_.has_value(); }
  // The position of the newest checkpoint on the disk.
  [[nodiscard]] Position published() const { return published_; }

  // Captures the tables and indexes beside `state`, the broker's as of the last append.
  // The `last` before a stop leaves the next start nothing to read of the log.
  // Requires: changed(), and not checkpointing().
  void BeginCheckpoint(std::string state, bool last = false);

  // Writes that out in the background. Requires: all that it captured has committed.
  void PublishCheckpoint();

  // These work in the background, one at a time, and call `done` from the loop.
  // Requires: what they are given is from before published(), and has committed.
  void FindCuts(std::vector<CutBounds> bounds, std::function<void(Result<std::vector<Cut>>)> done);
  void Clean(Needs needs, std::function<void(Status)> done);

  // While a pin lasts, nothing is cleaned, and the checkpoint that was newest stays.
  using Pin = std::shared_ptr<const Position>;
  [[nodiscard]] Pin MakePin();

  // Each of these calls `done` from the loop, after any cleaning that is under way.
  void AfterCleaning(Task done) {
    machine_.cleaner.Run([] {}, std::move(done));
  }
  // Cleaning goes by the newest tables. So unless its checkpoint began after the last cleaning, a
  // snapshot is only whole along with the log that follows it.
  void ListSnapshot(const Pin& pin, std::function<void(Result<Snapshot>)> done);
  // Verifies the file that holds `position`, and gives a position in the next, or 0 after the last.
  void Scrub(Position position, std::function<void(Result<Position>)> done);
  [[nodiscard]] std::optional<Position> TakeSuspect() { return segments_.TakeSuspect(); }

  // For a replica; see Log.
  void Follow() { log_.Follow(); }
  void Lead(Epoch epoch, Task on_seal) { log_.Lead(epoch, std::move(on_seal)); }
  void Touch() { log_.Touch(); }
  [[nodiscard]] LogMark Seal();

  // Takes the batch at the front of `bytes`, which another replica has sent, and gives its records
  // to `replay`. It fails with kBusy until the disk has caught up, and with kInvalid if that is not
  // an intact batch that comes next. Any other failure is for good.
  Status Adopt(std::string_view& bytes, Replay& replay);

  // As store::ReadBatches(), off the loop. Requires: `from` is before log().durable().
  void ReadBatches(Position from, size_t size, std::function<void(Result<Batches>)> done);

  [[nodiscard]] uint64_t log_id() const { return format_.log_id(); }
  [[nodiscard]] const Options& options() const { return options_; }
  // The log must not be cut before this.
  [[nodiscard]] Position known_committed() const { return std::max(known_synced_, published_); }

 private:
  struct PendingCheckpoint {
    Checkpoint checkpoint;
    std::shared_ptr<const RowChanges> rows;
    Indexes::Frozen indexes;
    bool committed = false;
    bool awaiting_sync = false;
    bool awaiting_space = false;
  };

  Store(const Machine& machine, const Options& options, const Reserve& reserve,
        RestoredCheckpoint restored, Indexes indexes);

  [[nodiscard]] bool BuiltUp(size_t times_the_limit) const;
  std::set<Position> Pinned();
  Status ReplayRecord(const Record& record, Replay& replay);
  void OnWrite(const Status& status);
  void OnPublished(const Status& status);

  Machine machine_;
  Options options_;
  Reserve reserve_;
  Checkpoint restored_;
  Position known_synced_;
  Position checkpointed_;
  Position published_;
  Position older_published_{};  // Recovery may start there, so nothing after it is cleaned.
  std::vector<std::weak_ptr<const Position>> pins_;
  std::vector<Record> adopted_;
  std::optional<PendingCheckpoint> pending_;
  bool write_failed_ = false;  // For want of space, at the last attempt; and so the next.
  bool publish_failed_ = false;
  MonoTime retried_at_;
  OnProgress on_progress_;

  LogFormat format_;
  Segments segments_;
  Log log_;
  Tables tables_;
  Indexes indexes_;
  Messages messages_;
  Cleaner cleaner_;
};

}  // namespace settle::store
