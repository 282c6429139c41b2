#include "node/meter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/time.h"

namespace settle::node {
namespace {

TEST(Meter, GivesExactlyWhatWasCountedInItsSpan) {
  std::minstd_rand random(1);
  Meter meter;
  std::vector<Meter::Seconds> counted;
  for (Meter::Seconds now = 0s; now < 72h;) {
    meter.Add(now, {1, 10});
    counted.push_back(now);
    now += Meter::Seconds(1 + random() % (random() % 8 == 0 ? 4000 : 9));

    for (const auto& [window, slack] : {std::pair<Meter::Seconds, Meter::Seconds>{10s, 5s},
                                        {1min, 5s},
                                        {10min, 5min},
                                        {1h, 5min},
                                        {24h, 1h}}) {
      const Meter::Flow flow = meter.Over(window, now);
      const uint64_t expected = counted.end() - std::ranges::lower_bound(counted, now - flow.span);
      ASSERT_EQ(flow.amount.messages, expected) << window.count() << " s at " << now.count();
      ASSERT_EQ(flow.amount.bytes, 10 * expected);
      ASSERT_GE(flow.span, std::min(window, now));
      ASSERT_LT(flow.span, window + slack);
    }
  }
}

}  // namespace
}  // namespace settle::node
