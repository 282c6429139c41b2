#include "watch/history.h"

namespace settle::watch {

History::Totals History::TotalsNow() const {
  return {node_.ledger.clock().Mono(), node_.traffic.total_in().now.messages,
          node_.traffic.total_out().now.messages, commits_.messages()};
}

void History::Tick() {
  if (node_.ledger.clock().Mono() - last_.at < kStep) return;
  const Totals before = std::exchange(last_, TotalsNow());
  const double seconds = Seconds(last_.at - before.at).count();
  const Histogram sends = last_.sends.Since(before.sends);
  Point point{.at = node_.ledger.clock().Wall(),
              .in_per_second = static_cast<double>(last_.in - before.in) / seconds,
              .out_per_second = static_cast<double>(last_.out - before.out) / seconds,
              .send_p50 = sends.Quantile(0.5),
              .send_p99 = sends.Quantile(0.99),
              .disk = node_.disk.Space().value_or(DiskSpace{})};
  for (const GroupHealth& group : survey_.groups()) point.lag += group.lag;
  if (std::ssize(points_) == kSpan / kStep) points_.pop_front();
  points_.push_back(point);
}

}  // namespace settle::watch
