#include "cluster/keeper.h"

#include <utility>

#include "base/logging.h"
#include "store/log_recovery.h"

namespace settle::cluster {
namespace {

constexpr Duration kScrubPeriod = 1min;
// A client's wrong guess at a position looks like damage, so it must not cost much.
constexpr Duration kSuspectPeriod = 2s;

Status SetAside(Disk& disk, MemberId id) {
  const std::string suffix = fmt::format(".replaced-{:016x}", Raw(id));
  for (const std::string part : {"log", "checkpoints"}) {
    if (disk.List(part) && !disk.List(part + suffix)) SETTLE_TRY(disk.Rename(part, part + suffix));
  }
  LogWarning("this member's log is being replaced; delete {} once the old one is not wanted",
             disk.FullPath("*" + suffix));
  return disk.SyncDirectory("");
}

Status Clear(Disk& disk) {
  for (const char* part : {"index", "tables", "checkpoints", "log"}) SETTLE_TRY(disk.Remove(part));
  return disk.SyncDirectory("");
}

}  // namespace

Status Keeper::Start(const std::string& address) {
  SETTLE_ASSIGN(const std::optional<Identity> found, Identity::Read(parts_.disk));
  identity_ = found.value_or(Identity());
  if (identity_.address != address) {
    identity_.id = MemberId{parts_.random()};
    identity_.address = address;
  }
  // The last process may have died before that file was synced.
  if (found) SETTLE_TRY(identity_.Write(parts_.disk));
  if (!identity_.copying) ThenOpen();
  return {};
}

void Keeper::Tick() {
  const Duration rested = parts_.clock.Mono() - scrubbed_at_;
  if (!open_ || damaged_ || scrubbing_ || (!hurrying_ && rested < kSuspectPeriod)) return;
  store::Store& store = parts_.replica.store();
  const std::optional<Position> suspect = store.TakeSuspect();
  if (!suspect && !hurrying_ && rested < kScrubPeriod) return;
  scrubbing_ = true;
  const Position from = suspect.value_or(scrub_next_);
  store.Scrub(from, [this, from](const Result<Position>& next) {
    scrubbing_ = false;
    scrubbed_at_ = parts_.clock.Mono();
    if (from == scrub_next_) {
      scrub_next_ = next.value_or(Position{});
      hurrying_ = hurrying_ && scrub_next_ != Position{};
    }
    if (!next && next.error().code == Code::kCorrupt) NoteDamage(next.error());
  });
}

Status Keeper::Adopt(uint64_t lineage) {
  if (std::exchange(identity_.lineage, lineage) == lineage) return {};
  return identity_.Write(parts_.disk);
}

void Keeper::Reopen(std::optional<Position> cut) {
  const Position expected_end = cut.value_or(parts_.replica.store().log().synced());
  ThenClose();
  if (cut) ThenBlocking([&disk = parts_.disk, cut] { return store::CutLog(disk, *cut); });
  ThenOpen(expected_end);
}

void Keeper::BeginCopy(uint64_t lineage, bool keep) {
  if (open_) ThenClose();
  if (keep && !identity_.copying && !only_a_copy_) {
    ThenBlocking([&disk = parts_.disk, id = identity_.id] { return SetAside(disk, id); });
  }
  identity_ = {MemberId{parts_.random()}, identity_.address, lineage, /*copying=*/true};
  ThenBlocking([&disk = parts_.disk, identity = identity_] {
    return identity.Write(disk).and_then([&disk] { return Clear(disk); });
  });
  damaged_ = trusted_ = hurrying_ = false;
  scrub_next_ = {};
  unpacker_ = std::make_shared<store::Unpacker>(parts_.disk);
}

void Keeper::TakePiece(std::string piece, std::function<void(Result<bool> last)> done) {
  Identity finished = identity_;
  finished.copying = false;
  const auto take = [&disk = parts_.disk, unpacker = unpacker_, finished,
                     piece = std::make_shared<std::string>(std::move(piece))]() -> Result<bool> {
    SETTLE_TRY(unpacker->Take(*piece));
    if (unpacker->finished()) SETTLE_TRY(finished.Write(disk));
    return unpacker->finished();
  };
  Then([this, take, done = std::move(done)](const Task& next) {
    // What follows a piece that failed would land in the wrong place.
    if (!unpacker_) return next();
    RunThen(parts_.chores, take, [this, done, next](const Result<bool>& last) {
      if (last.value_or(true)) unpacker_.reset();
      if (last.value_or(false)) {
        identity_.copying = false;
        only_a_copy_ = true;
        ThenOpen();
      }
      done(last);
      next();
    });
  });
}

void Keeper::NoteDamage(const Error& damage) {
  damaged_ = true;
  LogError("{}. This member will take a new copy of the log from another", damage.message);
}

void Keeper::Then(Chore chore) {
  chores_.push_back(std::move(chore));
  if (chores_.size() == 1) StartChore();
}

void Keeper::StartChore() {
  const Chore chore = std::move(chores_.front());
  chore([this] {
    chores_.pop_front();
    chores_.empty() ? parts_.on_progress() : StartChore();
  });
}

void Keeper::ThenBlocking(std::function<Status()> work) {
  Then([this, work = std::move(work)](const Task& next) {
    RunThen(parts_.chores, work, [this, next](const Status& status) {
      status ? next() : parts_.on_failure(status.error());
    });
  });
}

void Keeper::ThenClose() {
  open_ = scrubbing_ = false;
  Then([this](Task next) { parts_.replica.Close(std::move(next)); });
}

void Keeper::ThenOpen(Position expected_end) {
  Then([this, expected_end](const Task& next) {
    parts_.replica.Open(parts_.on_progress, [this, expected_end, next](const Status& opened) {
      open_ = opened.has_value();
      trusted_ = trusted_ && open_ && parts_.replica.store().log().end() >= expected_end;
      if (opened) {
        only_a_copy_ = false;
        rest_ = {};
      } else if (opened.error().code == Code::kCorrupt && identity_.lineage != 0) {
        NoteDamage(opened.error());
        if (only_a_copy_) rest_ = std::clamp<Duration>(2 * rest_, 1s, 5min);
        rest_until_ = parts_.clock.Mono() + rest_;
      } else {
        return parts_.on_failure(opened.error());
      }
      next();
    });
  });
}

}  // namespace settle::cluster
