#pragma once

#include "base/ids.h"
#include "base/time.h"

namespace settle::cluster {

// Tells how long a replica has taken over the log that there was at some moment.
class Pace {
 public:
  explicit Pace(MonoTime now) : since_(now) {}

  void Note(Position reached, Position end, MonoTime now) {
    if (reached < goal_) return;
    goal_ = end;
    since_ = now;
  }

  [[nodiscard]] Duration Behind(MonoTime now) const { return now - since_; }

 private:
  Position goal_{};
  MonoTime since_;
};

}  // namespace settle::cluster
