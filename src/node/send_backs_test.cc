#include "node/node_test.h"

namespace settle::node {
namespace {

using broker::Action;

class SendBacksTest : public NodeTest {
 protected:
  Seen PullOne(std::string_view group = "shippers") {
    return Done(client.Pull(group, "orders", 0)).messages.at(0);
  }

  uint64_t ParkDeadLetter() {
    Send("poison");
    Done(client.SendBack("shippers", PullOne(), /*max_retries=*/0));
    return client.ListParked().at(0).first;
  }
};

TEST_F(SendBacksTest, ARepeatDoesNotDoubleTheChainButARewindStartsAnother) {
  Send("fails");
  const Seen failed = PullOne();
  client.SendBack("shippers", failed);
  Done(client.SendBack("shippers", failed));
  Done(client.Commit("shippers", "orders", 1));
  machine.Pass(2min, 10s);
  CutPowerAndRestart();
  // As when the queue changes hands.
  Done(client.Commit("shippers", "orders", 0));
  Done(client.SendBack("shippers", failed));
  machine.Pass(20s);
  EXPECT_THAT(BodiesIn("%RETRY%shippers"), ElementsAre("fails"));

  Done(client.Reset("shippers", "orders", 0));
  Done(client.SendBack("shippers", failed));
  machine.Pass(20s);
  EXPECT_THAT(BodiesIn("%RETRY%shippers"), ElementsAre("fails", "fails"));
}

TEST_F(SendBacksTest, AGroupsOwnScheduleAndLimitCanOverrideItsClients) {
  ASSERT_TRUE(Save(broker::GroupConfig{"shippers", 2, {2s, 50s}, /*overrides_clients=*/true}));
  Send("fails");
  Seen failed = PullOne();
  for (size_t retries = 0; const Duration wait : {2s, 50s}) {
    Done(client.SendBack("shippers", failed, /*max_retries=*/0, /*delay_level=*/18));
    machine.Pass(wait - 1ms, 10s);
    EXPECT_THAT(BodiesIn("%RETRY%shippers"), SizeIs(retries));
    machine.Pass(1ms);
    failed = client.ReadAll("%RETRY%shippers").at(retries++);
  }
  Done(client.SendBack("shippers", failed, /*max_retries=*/99));
  EXPECT_THAT(BodiesIn("%DLQ%shippers"), ElementsAre("fails"));
}

TEST_F(SendBacksTest, AMadeUpPositionOrAnotherGroupsRetryIsRefused) {
  Send("fails");
  Seen failed = PullOne();
  Done(client.SendBack("shippers", failed));
  machine.Pass(10s);
  PullOne("billers");
  const Seen retry = client.ReadAll("%RETRY%shippers").at(0);
  EXPECT_EQ(FailureOf(Await(client.SendBack("billers", retry))), Code::kForbidden);
  for (const Position position : {Position{}, failed.position + 1, Position{~uint64_t{0}}}) {
    failed.position = position;
    EXPECT_EQ(FailureOf(Await(client.SendBack("shippers", failed))), Code::kNotFound);
  }
}

TEST_F(SendBacksTest, ADeadLetterOutlastsRetentionAndIsRetriedOnlyToItsOwnGroup) {
  const uint64_t entry = ParkDeadLetter();
  Done(client.Commit("shippers", "orders", 1));
  SendFiller();
  machine.Pass(10 * 24h, 24h);
  CutPowerAndRestart();
  ASSERT_THAT(BodiesIn("%DLQ%shippers"), IsEmpty());
  const broker::ParkedEntry parked = client.ListParked().at(0).second;
  EXPECT_EQ(parked.topic, "orders");
  EXPECT_EQ(parked.group, "shippers");

  ASSERT_TRUE(client.Unpark(entry, Action::kRetry));
  EXPECT_EQ(FailureOf(client.Unpark(entry, Action::kRetry)), Code::kNotFound);
  const SeenMessages retries = client.ReadAll("%RETRY%shippers");
  ASSERT_THAT(Bodies(retries), ElementsAre("poison"));
  EXPECT_EQ(retries[0].reconsume_count, 0);
  EXPECT_THAT(BodiesIn(), IsEmpty());
}

TEST_F(SendBacksTest, ResolvingLeavesAnAuditRowAndDeliversNothing) {
  ASSERT_TRUE(client.Unpark(ParkDeadLetter(), Action::kResolve));
  CutPowerAndRestart();
  std::optional<broker::AuditEntry> audit;
  machine.node().parking.ListAudit(0, 10, [&](auto listed) { audit = listed->rows.at(0).second; });

  EXPECT_THAT(client.ListParked(), IsEmpty());
  EXPECT_THAT(BodiesIn("%RETRY%shippers"), IsEmpty());
  EXPECT_EQ(audit.value().action, Action::kResolve);
  EXPECT_EQ(audit->actor, "client");
  EXPECT_EQ(audit->note, "a note");
  EXPECT_EQ(audit->entry.group, "shippers");
  EXPECT_EQ(machine.state().parked_count, 0);
}

}  // namespace
}  // namespace settle::node
