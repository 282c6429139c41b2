#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cluster/identity.h"
#include "cluster/replica.h"
#include "store/backup_format.h"

namespace settle::cluster {

// Looks after a member's data directory: opens it, cuts its log, replaces it with a copy, and looks
// for damage. Slow work is done off the loop, in the order asked.
class Keeper {
 public:
  struct Parts {
    Replica& replica;
    Disk& disk;
    Worker& chores;
    const Clock& clock;
    std::function<uint64_t()> random;
    Task on_progress;                              // Of this, or of the replica's disk.
    std::function<void(const Error&)> on_failure;  // The process must stop.
  };

  explicit Keeper(Parts parts) : parts_(std::move(parts)) {}

  // A directory that has moved to another address may be a copy, so it becomes another member.
  Status Start(const std::string& address);

  // Checks a little of the log now and then, and soon wherever a read has failed.
  void Tick();

  // Checks all of it, without resting.
  void CheckAllSoon() {
    if (!std::exchange(hurrying_, true)) scrub_next_ = {};
  }

  // Makes the log that is there the start of this lineage.
  Status Adopt(uint64_t lineage);

  // Forgets all that is not on the disk, and whatever is past `cut`. Requires: open().
  void Reopen(std::optional<Position> cut = {});

  // Gives up the log, and with it the member's id. With `keep`, its files are only set aside.
  void BeginCopy(uint64_t lineage, bool keep);
  // After the last piece, the copy is opened.
  void TakePiece(std::string piece, std::function<void(Result<bool> last)> done);

  void NoteDamage(const Error& damage);
  // See Candidate. It lasts until the log is given up, or comes back shorter than it was.
  void Trust() { trusted_ = true; }

  [[nodiscard]] bool open() const { return open_; }
  [[nodiscard]] bool busy() const { return !chores_.empty(); }
  // After a copy that would not open, since the next would most likely be the same.
  [[nodiscard]] bool resting() const { return parts_.clock.Mono() < rest_until_; }
  [[nodiscard]] bool trusted() const { return trusted_; }
  [[nodiscard]] bool checking() const { return hurrying_ && !damaged_; }
  [[nodiscard]] bool damaged() const { return damaged_; }
  [[nodiscard]] const Identity& identity() const { return identity_; }

 private:
  using Chore = std::function<void(Task done)>;

  void Then(Chore chore);
  void StartChore();
  void ThenBlocking(std::function<Status()> work);
  void ThenClose();
  void ThenOpen(Position expected_end = {});

  Parts parts_;
  Identity identity_;
  std::deque<Chore> chores_;
  bool open_ = false;
  bool damaged_ = false;
  bool trusted_ = false;
  bool only_a_copy_ = false;  // It has never opened, so is not worth keeping.
  Duration rest_{};
  MonoTime rest_until_;
  std::shared_ptr<store::Unpacker> unpacker_;

  bool scrubbing_ = false;
  bool hurrying_ = false;
  Position scrub_next_{};
  MonoTime scrubbed_at_ = parts_.clock.Mono();
};

}  // namespace settle::cluster
