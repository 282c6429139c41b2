#include "store/reserve.h"

#include <algorithm>

#include "base/logging.h"

namespace settle::store {
namespace {

constexpr const char* kBallastFile = "ballast";

// Whatever filled the disk may take what is released, so it goes a little at a time.
constexpr uint64_t kBallastSteps = 8;

}  // namespace

Options FitToVolume(Options options, const DiskSpace& space) {
  const auto fit = [&space](size_t& bytes, uint64_t share) {
    bytes = std::min(bytes, RoundUp(space.total_bytes / share + 1, kBlockBytes));
  };
  fit(options.segment_bytes, 32);
  fit(options.reserve_bytes, 8);
  fit(options.ballast_bytes, 32);
  return options;
}

Reserve::Reserve(Disk& disk, const Options& options)
    : disk_(disk),
      reserve_bytes_(options.reserve_bytes),
      full_ballast_bytes_(options.ballast_bytes) {
  if (const auto file = disk.Open(kBallastFile, {})) ballast_bytes_ = (*file)->Size().value_or(0);
  // Starting up writes a little too.
  const Result<DiskSpace> space = disk.Space();
  if (space && space->free_bytes < full_ballast_bytes_ / kBallastSteps) Release();
}

void Reserve::Measure() {
  const Result<DiskSpace> space = disk_.Space();
  if (!space) return;
  const uint64_t owed = full_ballast_bytes_ - std::min(ballast_bytes_, full_ballast_bytes_);
  // Without the margin, sends would stop and resume with every small write and removal.
  const uint64_t margin = headroom_ == Headroom::kEnough ? 0 : reserve_bytes_ / 16;
  if (space->free_bytes < owed + reserve_bytes_ + margin) {
    const bool may_copy = space->free_bytes >= owed + reserve_bytes_ / 2;
    return SetHeadroom(may_copy ? Headroom::kNoSends : Headroom::kNoCopies, space->free_bytes);
  }
  if (owed > 0) {
    const auto file = disk_.Open(kBallastFile, {.create = ballast_bytes_ == 0});
    if (file && (*file)->Allocate(full_ballast_bytes_)) ballast_bytes_ = full_ballast_bytes_;
  }
  SetHeadroom(Headroom::kEnough, space->free_bytes);
}

bool Reserve::Release() {
  SetHeadroom(Headroom::kNoCopies, 0);
  if (ballast_bytes_ == 0) return false;
  ballast_bytes_ -= std::min(ballast_bytes_, full_ballast_bytes_ / kBallastSteps + 1);
  const auto file = disk_.Open(kBallastFile, {});
  return file && (*file)->Truncate(ballast_bytes_);
}

void Reserve::SetHeadroom(Headroom headroom, uint64_t free_bytes) {
  const bool was_full = std::exchange(headroom_, headroom) != Headroom::kEnough;
  if (was_full && headroom == Headroom::kEnough) {
    LogInfo("the disk has space again, so sends resume");
  } else if (!was_full && headroom != Headroom::kEnough) {
    LogError(
        "the disk of {} is full, with {} MiB free and {} MiB kept in reserve: sends are refused "
        "until there is space, and consumers are still served; `settle alarms` says what takes it",
        disk_.FullPath(""), free_bytes / kMiB, reserve_bytes_ / kMiB);
  }
}

}  // namespace settle::store
