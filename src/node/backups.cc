#include "node/backups.h"

#include "base/logging.h"
#include "base/secrets.h"

namespace settle::node {

void Backups::Begin(std::function<void(const Result<BackupPlan>&)> done) {
  if (starting_ || running_) return done(Fail(Code::kConflict, "another backup is under way"));
  starting_ = true;
  auto checkpoint = [this, done = std::move(done)](const broker::Decision& decision) {
    offsets_.Flush(decision);
    retention_.RecordAge(decision);
    ledger_.AfterCheckpoint([this, done, now = decision.now] {
      pin_ = ledger_.store().MakePin();
      ledger_.store().ListSnapshot(
          pin_, [this, done, now](auto snapshot) { done(Start(std::move(snapshot), now)); });
    });
  };
  pin_ = ledger_.store().MakePin();
  ledger_.store().AfterCleaning([this, checkpoint] { ledger_.DecideWhenRoom(checkpoint); });
}

Result<BackupPlan> Backups::Start(Result<store::Snapshot> snapshot, WallTime taken_at) {
  starting_ = false;
  if (!snapshot) {
    pin_.reset();
    return Fail(snapshot.error());
  }
  running_ = {
      RandomToken(), {taken_at, *snapshot}, store::PlacePieces(*snapshot), ledger_.clock().Mono()};
  BackupPlan plan{running_->id, 1 + running_->places.size(), 0, taken_at};
  for (const store::SnapshotFile& file : snapshot->files) plan.bytes += file.size;
  return plan;
}

void Backups::Read(std::string_view id, size_t piece,
                   std::function<void(Result<std::string>)> done) {
  if (const Status running = CheckRunning(id); !running) return done(Fail(running.error()));
  Running& backup = running_.value();
  backup.read_at = ledger_.clock().Mono();
  if (piece == 0) return done(store::ManifestPiece(backup.manifest));
  if (piece > backup.places.size())
    return done(Fail(Code::kNotFound, "there is no piece {}", piece));
  const store::PiecePlace place = backup.places[piece - 1];
  const auto read = [this, file = backup.manifest.snapshot.files[place.file], place] {
    return store::ReadPiece(disk_, file, place);
  };
  RunThen(ledger_.store().readers(), read, std::move(done));
}

Status Backups::End(std::string_view id) {
  SETTLE_TRY(CheckRunning(id));
  running_.reset();
  pin_.reset();
  return {};
}

void Backups::Tick() {
  if (!running_) return;
  const Duration quiet_for = ledger_.clock().Mono() - running_->read_at;
  // A full disk may be just why a backup is wanted, so one that is being read goes on.
  const bool full = ledger_.store().headroom() != Headroom::kEnough;
  if (quiet_for < (full ? kPatience / 10 : kPatience)) return;
  LogWarning("a backup was called off, since its reader went quiet; take another");
  running_.reset();
  pin_.reset();
}

Status Backups::CheckRunning(std::string_view id) const {
  if (running_ && running_->id == id) return {};
  return Fail(Code::kNotFound, "that backup has ended, or was called off: take another");
}

}  // namespace settle::node
