#pragma once

#include "base/disk.h"
#include "base/headroom.h"
#include "store/options.h"

namespace settle::store {

// Shrinks the sizes that would be too much for this volume.
Options FitToVolume(Options options, const DiskSpace& space);

// Keeps enough of the disk free for consumers, checkpoints and cleaning to go on when it is full.
// Sends stop when only Options::reserve_bytes are left, and copies at half of that. Other programs
// respect no such limit, so a ballast file holds some space that can be given up when they have
// taken the rest. Only the loop's thread may use it.
class Reserve {
 public:
  Reserve(Disk& disk, const Options& options);

  // Measures the free space, and takes the ballast back once there is room for it.
  void Measure();

  // A write has found no space. Gives up a part of the ballast, and returns whether there was any.
  bool Release();

  [[nodiscard]] Headroom headroom() const { return headroom_; }

 private:
  void SetHeadroom(Headroom headroom, uint64_t free_bytes);

  Disk& disk_;
  uint64_t reserve_bytes_;
  uint64_t full_ballast_bytes_;
  uint64_t ballast_bytes_ = 0;
  Headroom headroom_ = Headroom::kEnough;
};

}  // namespace settle::store
