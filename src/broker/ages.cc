#include "broker/ages.h"

#include <algorithm>

namespace settle::broker {

void Ages::Advance(Mark now) {
  constexpr int kPrecision = 100;
  uptime = now.uptime;
  marks.push_back(now);
  size_t kept = 0;
  for (size_t next = 0; next < marks.size(); ++next) {
    const bool needless = kept > 0 && next + 1 < marks.size() &&
                          (marks[next + 1].uptime - marks[kept - 1].uptime) * kPrecision <
                              uptime - marks[next].uptime;
    if (!needless) marks[kept++] = marks[next];
  }
  marks.resize(kept);
}

Position Ages::OlderThan(Duration age) const {
  const auto too_young = std::ranges::upper_bound(marks, uptime - age, {}, &Mark::uptime);
  return too_young == marks.begin() ? Position{} : std::prev(too_young)->position;
}

}  // namespace settle::broker
