#pragma once

#include <vector>

#include "base/ids.h"
#include "base/time.h"

namespace settle::broker {

// How old the parts of the log are, in time for which the broker has run. The calendar plays no
// part, so no leap of it can make a message look old. This is stored: see base/archive.h.
struct Ages {
  // Every record before `position` was appended by `uptime`.
  struct Mark {
    Position position{};
    Duration uptime{};
  };

  Duration uptime{};
  std::vector<Mark> marks;  // Oldest first, and sparser with age.

  void Advance(Mark now);

  // Every record before this position is at least `age` old. It errs by about a hundredth.
  [[nodiscard]] Position OlderThan(Duration age) const;
};

}  // namespace settle::broker
