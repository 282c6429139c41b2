#pragma once

#include <deque>
#include <optional>

#include "node/node.h"
#include "watch/commit_times.h"
#include "watch/group_survey.h"

namespace settle::watch {

// The last hour of the few series that the console draws. None of it is stored.
class History {
 public:
  static constexpr Duration kStep = 5s;
  static constexpr Duration kSpan = 1h;

  // Of the step that ended `at`.
  struct Point {
    WallTime at;
    double in_per_second = 0;
    double out_per_second = 0;
    std::optional<Seconds> send_p50;  // Neither, if there were no sends.
    std::optional<Seconds> send_p99;
    int64_t lag = 0;
    DiskSpace disk;
  };

  History(const node::Node& node, const CommitTimes& commits, const GroupSurvey& survey)
      : node_(node), commits_(commits), survey_(survey) {}

  void Tick();

  // Oldest first.
  [[nodiscard]] const std::deque<Point>& points() const { return points_; }

 private:
  struct Totals {
    MonoTime at;
    uint64_t in = 0;
    uint64_t out = 0;
    Histogram sends;
  };

  [[nodiscard]] Totals TotalsNow() const;

  const node::Node& node_;
  const CommitTimes& commits_;
  const GroupSurvey& survey_;
  Totals last_ = TotalsNow();
  std::deque<Point> points_;
};

}  // namespace settle::watch
