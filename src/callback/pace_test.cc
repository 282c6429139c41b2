#include "callback/pace.h"

#include <gtest/gtest.h>

#include "callback/allowance.h"

namespace settle::callback {
namespace {

constexpr int kConcurrency = 32;
constexpr MonoTime kStart(1h);

void Report(Pace& pace, Verdict::Kind kind, int times = 1, Duration retry_after = {}) {
  for (; times > 0; --times) {
    pace.OnVerdict({.kind = kind, .retry_after = retry_after}, kConcurrency, kStart);
  }
}

// For an endpoint that is looked at each tick, and always has a message.
int StartsInAMinute(Pace pace, double others) {
  int starts = 0;
  for (MonoTime now = kStart; now < kStart + 1min; now += 20ms) {
    for (; pace.next_start() <= now; ++starts) pace.OnStart(now, others);
  }
  return starts;
}

TEST(Pace, IsNotSlowedByAFewBadMessages) {
  Pace pace;
  for (int round = 0; round < 3; ++round) {
    Report(pace, Verdict::Kind::kDelivered);
    Report(pace, Verdict::Kind::kFailed, Pace::kFailuresThatTrip - 1);
    Report(pace, Verdict::Kind::kUnsendable, 100);
    pace.OnStart(kStart, 1000);
    EXPECT_TRUE(pace.healthy() && pace.next_start() <= kStart);
    EXPECT_EQ(pace.Window(kConcurrency), kConcurrency);
  }
}

TEST(Pace, SpacesOutAttemptsFromTrippingToTheNextSuccess) {
  Pace pace;
  Report(pace, Verdict::Kind::kDelivered);
  Report(pace, Verdict::Kind::kFailed, Pace::kFailuresThatTrip);
  ASSERT_TRUE(pace.tripped());
  EXPECT_NEAR(StartsInAMinute(pace, 0), 6000, 5);
  EXPECT_NEAR(StartsInAMinute(pace, 1000), 3, 1);

  pace.OnStart(kStart, 1000);
  Report(pace, Verdict::Kind::kDelivered);
  EXPECT_TRUE(pace.healthy() && pace.next_start() <= kStart);
}

TEST(Pace, HalvesForOverloadAndGrowsBackWithSuccess) {
  Pace pace;
  Report(pace, Verdict::Kind::kOverloaded, 2);
  EXPECT_EQ(pace.Window(kConcurrency), kConcurrency / 4);
  Report(pace, Verdict::Kind::kOverloaded, 20);
  EXPECT_EQ(pace.Window(kConcurrency), 1);
  Report(pace, Verdict::Kind::kDelivered, kConcurrency);
  EXPECT_EQ(pace.Window(kConcurrency), kConcurrency);
}

TEST(Pace, HoldsAnOverloadedEndpointForUpToAMinute) {
  Pace pace;
  Report(pace, Verdict::Kind::kOverloaded, 1, 1h);
  EXPECT_EQ(pace.next_start(), kStart + 1min);
}

TEST(Allowance, LeavesANewcomerRoomBesideEndpointsThatHang) {
  Allowance allowance(2000, Allowance::kMostBytes);
  std::vector<size_t> hanging(1000);
  size_t attempts = 0;
  for (size_t& own : hanging) {
    for (; own < kConcurrency && allowance.MayStart(own); ++attempts) allowance.OnStart(own);
  }
  EXPECT_LT(attempts, 1512);
  EXPECT_TRUE(allowance.MayStart(0));

  for (size_t& own : hanging) {
    while (own > 0) allowance.OnFinish(own);
  }
  EXPECT_TRUE(allowance.MayStart(kConcurrency));
}

TEST(Allowance, KeepsToItsConnections) {
  Allowance allowance(2, Allowance::kMostBytes);
  std::array<size_t, 2> own{};
  for (size_t& each : own) allowance.OnStart(each);
  EXPECT_FALSE(allowance.MayStart(0));
}

}  // namespace
}  // namespace settle::callback
