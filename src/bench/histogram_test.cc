#include "bench/histogram.h"

#include <gtest/gtest.h>

#include <limits>

namespace settle::bench {
namespace {

using std::chrono::nanoseconds;

TEST(Histogram, IsZeroWhenEmpty) { EXPECT_EQ(Histogram().Percentile(0.99), nanoseconds(0)); }

TEST(Histogram, TakesTheNearestRank) {
  Histogram histogram;
  for (int value = 1; value <= 200; ++value) histogram.Record(nanoseconds(value));
  EXPECT_EQ(histogram.Percentile(0.5), nanoseconds(100));
  EXPECT_EQ(histogram.Percentile(0.99), nanoseconds(198));
  EXPECT_EQ(histogram.max(), nanoseconds(200));
}

TEST(Histogram, IsNeverLowAndUnderOnePercentHighAtAnyScale) {
  for (int64_t value = 1; value < std::numeric_limits<int64_t>::max() / 2; value += value / 7 + 1) {
    Histogram histogram;
    histogram.Record(nanoseconds(value));
    histogram.Record(nanoseconds::max());
    EXPECT_GE(histogram.Percentile(0.5).count(), value);
    EXPECT_LE(histogram.Percentile(0.5).count(), value + value / 100);
    EXPECT_EQ(histogram.Percentile(1), nanoseconds::max());
  }
}

}  // namespace
}  // namespace settle::bench
