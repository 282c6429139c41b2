#include "broker/timers.h"

#include "node/node_test.h"

namespace settle::node {
namespace {

using TimersTest = NodeTest;

Properties After(Duration delay) { return {{"TIMER_DELAY_MS", std::to_string(delay.count())}}; }

TEST_F(TimersTest, EachDelayLevelFiresOnTimeAndNotBefore) {
  const std::vector<Duration> delays = {1s,   5s,   10s,  30s,  1min,  2min,  3min,  4min, 5min,
                                        6min, 7min, 8min, 9min, 10min, 20min, 30min, 1h,   2h};
  for (int level = 19; level >= 1; --level) {
    Send(std::to_string(level), {{"DELAY", std::to_string(level)}});
  }
  const WallTime start = machine.clock.Wall();
  for (size_t fired = 0; const Duration delay : delays) {
    machine.Pass(start + delay - 1ms - machine.clock.Wall(), 1h);
    EXPECT_THAT(BodiesIn(), SizeIs(fired));
    machine.Pass(1ms);
    EXPECT_EQ(BodiesIn().back(), std::to_string(++fired));
  }
  EXPECT_THAT(BodiesIn(), SizeIs(19));
}

TEST_F(TimersTest, OneSetAYearAheadOutlastsRetentionAndPowerCuts) {
  Send("next year", After(365 * 24h));
  SendFiller();
  machine.Pass(364 * 24h, 14 * 24h);
  CutPowerAndRestart();
  EXPECT_THAT(BodiesIn("filler"), IsEmpty());
  EXPECT_THAT(BodiesIn(), IsEmpty());
  EXPECT_EQ(machine.CountLogFiles(".kept"), 1);

  machine.Pass(24h, 24h);
  EXPECT_THAT(BodiesIn(), ElementsAre("next year"));
  EXPECT_EQ(FailureOf(Await(client.Send("orders", "x", After(367 * 24h)))), Code::kBadMessage);
}

TEST_F(TimersTest, ThoseDueTogetherFireInTheOrderSet) {
  std::vector<std::string> bodies;
  for (int count = 0; count < 1500; ++count) {
    client.Send("orders", bodies.emplace_back(std::to_string(count)), After(1s));
  }
  machine.RunUntilIdle();
  EXPECT_EQ(machine.state().timer_count, 1500);
  machine.Pass(1s);
  EXPECT_EQ(BodiesIn(), bodies);
  EXPECT_EQ(machine.state().timer_count, 0);
}

TEST_F(TimersTest, ARecallWorksUntilTheTimerFires) {
  const broker::Sent recalled = Send("recalled", After(10s));
  const broker::Sent fired = Send("fired", After(1s));
  EXPECT_EQ(FailureOf(Await(client.Recall("other", recalled))), Code::kConflict);
  Done(client.Recall("orders", recalled));
  CutPowerAndRestart();
  Done(client.Recall("orders", recalled));
  machine.Pass(20s);

  EXPECT_EQ(FailureOf(Await(client.Recall("orders", fired))), Code::kConflict);
  EXPECT_THAT(BodiesIn(), ElementsAre("fired"));
}

TEST_F(TimersTest, AClockThatStepsBackDelaysATimerButNeverTheOrderOfStoredTimes) {
  Send("first");
  Send("timed", After(10s));
  machine.clock.Leap(-1h);
  Send("second");
  machine.Pass(1min);
  const SeenMessages stored = client.ReadAll("orders");
  ASSERT_THAT(Bodies(stored), ElementsAre("first", "second"));
  EXPECT_GE(stored[1].stored_at, stored[0].stored_at);

  machine.Pass(1h, 1min);
  EXPECT_THAT(BodiesIn(), ElementsAre("first", "second", "timed"));
}

}  // namespace
}  // namespace settle::node
