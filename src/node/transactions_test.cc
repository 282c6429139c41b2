#include "node/node_test.h"

namespace settle::node {
namespace {

class TransactionsTest : public NodeTest {
 protected:
  broker::Sent SendHalf(std::string_view body, Properties properties = {}) {
    properties.insert({{"TRAN_MSG", "true"}, {"PGROUP", "payers"}});
    return Send(body, properties);
  }

  Status End(const broker::Sent& half, bool commit) {
    return Await(client.End(VerdictOn(half, "payers", commit)));
  }

  void ComeOnline(FakeClient& producer) {
    ASSERT_TRUE(machine.node().OnHeartbeat(producer, {producer.id, {}, {"payers"}}));
  }

  broker::Sent ParkUndecided() {
    ComeOnline(client);
    const broker::Sent half = SendHalf("undecided");
    machine.Pass(10min, 5s);
    return half;
  }
};

TEST_F(TransactionsTest, TheFirstVerdictStandsAndAContradictionIsReported) {
  const broker::Sent paid = SendHalf("paid");
  const broker::Sent cancelled = SendHalf("cancelled");
  EXPECT_THAT(BodiesIn(), IsEmpty());
  // On a new process the rows come from the disk, so these verdicts all wait together.
  machine.Stop();
  ASSERT_TRUE(machine.Start());
  client.End(VerdictOn(paid, "payers", true));
  client.End(VerdictOn(cancelled, "payers", false));
  client.End(VerdictOn(paid, "payers", true));
  EXPECT_EQ(FailureOf(End(cancelled, true)), Code::kConflict);

  machine.Pass(1h, 1min);
  CutPowerAndRestart();
  EXPECT_TRUE(End(paid, true));
  EXPECT_EQ(FailureOf(End(paid, false)), Code::kConflict);
  EXPECT_THAT(BodiesIn(), ElementsAre("paid"));
  EXPECT_THAT(machine.node().conflicts.all().begin()->second.text, HasSubstr("was committed"));
}

TEST_F(TransactionsTest, AVerdictMustNameTheHalfAndItsProducerGroup) {
  const broker::Sent half = SendHalf("half");
  broker::Verdict wrong_stamp = VerdictOn(half, "payers", true);
  ++wrong_stamp.stamp;
  EXPECT_EQ(FailureOf(Await(client.End(wrong_stamp))), Code::kConflict);
  EXPECT_EQ(FailureOf(Await(client.End(VerdictOn(half, "others", true)))), Code::kForbidden);
  EXPECT_EQ(FailureOf(End(Send("plain"), true)), Code::kNotFound);
  EXPECT_THAT(BodiesIn(), ElementsAre("plain"));
}

TEST_F(TransactionsTest, TheFirstCheckComesAfterSixSecondsOrTheImmunityTime) {
  ComeOnline(client);
  SendHalf("usual");
  SendHalf("immune", {{"CHECK_IMMUNITY_TIME_IN_SECONDS", "20"}});
  machine.Pass(5999ms);
  EXPECT_THAT(client.checks, IsEmpty());
  machine.Pass(14s);
  EXPECT_THAT(client.checks, SizeIs(1));
  machine.Pass(1ms);
  EXPECT_EQ(client.checks.at(1).body, "immune");
}

TEST_F(TransactionsTest, OnlyChecksThatAreSentCountAndProducersTakeTurns) {
  SendHalf("half");
  machine.Pass(24h, 10min);
  EXPECT_THAT(client.ListParked(), IsEmpty());

  FakeClient other(machine, "other");
  ComeOnline(client);
  ComeOnline(other);
  machine.Pass(70s, 10s);
  ASSERT_THAT(client.checks, testing::Not(IsEmpty()));
  ASSERT_THAT(other.checks, testing::Not(IsEmpty()));
  EXPECT_EQ(std::min(client.checks[0].number, other.checks[0].number), 1);
}

TEST_F(TransactionsTest, OneOutOfChecksIsParkedAndCanStillBeDecided) {
  const broker::Sent half = ParkUndecided();
  EXPECT_THAT(client.checks, SizeIs(15));
  SendFiller();
  machine.Pass(10 * 24h, 24h);
  CutPowerAndRestart();
  EXPECT_EQ(client.ListParked().at(0).second.reason, broker::ParkedEntry::Reason::kUndecided);

  EXPECT_TRUE(End(half, true));
  EXPECT_THAT(BodiesIn(), ElementsAre("undecided"));
  EXPECT_THAT(client.ListParked(), IsEmpty());
}

TEST_F(TransactionsTest, RetryingAParkedOneChecksAgainAndDiscardingRollsItBack) {
  const broker::Sent half = ParkUndecided();
  ASSERT_TRUE(client.Unpark(client.ListParked().at(0).first, broker::Action::kRetry));
  machine.Pass(10min, 5s);
  EXPECT_THAT(client.checks, SizeIs(30));

  ASSERT_TRUE(client.Unpark(client.ListParked().at(0).first, broker::Action::kDiscard));
  EXPECT_EQ(FailureOf(End(half, true)), Code::kConflict);
  EXPECT_THAT(BodiesIn(), IsEmpty());
}

}  // namespace
}  // namespace settle::node
