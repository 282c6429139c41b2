#include "node/renewals.h"

#include "node/node_test.h"

namespace settle::node {
namespace {

class RenewalsTest : public NodeTest {
 protected:
  void SetUp() override {
    NodeTest::SetUp();
    renewals.emplace(machine.node().ledger, machine.node().sessions);
    Send("slow");
    client.Join("workers", {{"orders", "*"}});
    held = Receive().at(0);
    group = machine.state().groups.Find("workers")->id;
    renewals->Keep(group, client.id, held->receipt);
  }

  SeenMessages Receive() {
    machine.RunUntilIdle();
    return Done(client.Receive("workers", "orders", {.terms = {Renewals::kTerm}}));
  }

  void Pass(Duration time, bool online = true) {
    constexpr Duration kStep = 20s;
    for (; time > 0s; time -= kStep) {
      online ? void(client.Join("workers", {{"orders", "*"}})) : client.Disconnect();
      machine.Pass(kStep, kStep);
      renewals->Sweep();
    }
    machine.Pass(1s);
  }

  std::optional<Renewals> renewals;
  GroupId group{};
  std::optional<Seen> held;
};

TEST_F(RenewalsTest, TheFirstReceiptStaysGoodThroughAShortAbsence) {
  Pass(2min);
  Pass(20s, /*online=*/false);
  Pass(2min);
  EXPECT_THAT(Receive(), IsEmpty());
  EXPECT_TRUE(Await(client.Acknowledge("workers", *held)));
}

TEST_F(RenewalsTest, AMemberThatHasGoneLosesItsLeases) {
  Pass(2min);
  Pass(80s, /*online=*/false);
  EXPECT_EQ(Receive().at(0).reconsume_count, 1);
}

TEST_F(RenewalsTest, AMemberThatHangsLosesThemInTheEnd) {
  Pass(Renewals::kLongest - 20min);
  EXPECT_THAT(Receive(), IsEmpty());
  Pass(20min);
  EXPECT_THAT(Bodies(Receive()), ElementsAre("slow"));
}

TEST_F(RenewalsTest, AForgottenLeaseRunsOut) {
  EXPECT_TRUE(renewals->Forget(group, held->receipt));
  Pass(80s);
  EXPECT_THAT(Bodies(Receive()), ElementsAre("slow"));
}

TEST_F(RenewalsTest, AMemberThatShutsDownGivesBackOnlyItsOwnWithNoFailureCounted) {
  renewals->GiveBackAll(group, "another");
  machine.Pass(1s);
  EXPECT_THAT(Receive(), IsEmpty());
  renewals->GiveBackAll(group, client.id);
  machine.Pass(1s);
  EXPECT_EQ(Receive().at(0).reconsume_count, 0);
}

}  // namespace
}  // namespace settle::node
