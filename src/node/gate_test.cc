#include "node/node_test.h"

namespace settle::node {
namespace {

using GateTest = NodeTest;

TEST_F(GateTest, NeitherAcknowledgesNorServesAMessageBeforeItsSync) {
  Send("synced");
  Done(client_.Pull("readers", "orders", 0));
  machine_.RunUntilIdle();
  machine_.disk_stalled = true;
  const auto sent = client_.Send("orders", "waiting", {{"KEYS", "k"}});
  const auto held = client_.Pull("readers", "orders", 1, 0, 10s);
  machine_.Pass(2s);

  EXPECT_FALSE(*sent);
  EXPECT_FALSE(*held);
  EXPECT_THAT(Bodies(Done(client_.Pull("readers", "orders", 0)).messages), ElementsAre("synced"));

  machine_.disk_stalled = false;
  EXPECT_EQ(Done(sent).offset, 1);
  EXPECT_THAT(Bodies(Done(held).messages), ElementsAre("waiting"));
}

TEST_F(GateTest, ASlowDiskMakesSendsWaitInOrderAndRefusesNone) {
  machine_.disk_stalled = true;
  std::vector<Answer<broker::Sent>> sends;
  for (int count = 0; count < 300; ++count) {
    sends.push_back(client_.Send("orders", std::string(1000, 'x')));
  }
  machine_.Pass(5s);
  EXPECT_FALSE(machine_.node().ledger.HasRoom());

  machine_.disk_stalled = false;
  for (QueueOffset offset = 0; const auto& sent : sends) EXPECT_EQ(Done(sent).offset, offset++);
}

TEST_F(GateTest, AFailedSyncIsNeverAcknowledgedAndStopsTheNode) {
  Send("safe");
  machine_.RunUntilIdle();
  machine_.disk.FailOperation(machine_.disk.operations(), FakeDisk::Fault::kError);
  const auto doomed = client_.Send("orders", "doomed");
  machine_.Pass(1s);

  EXPECT_FALSE(*doomed);
  EXPECT_EQ(machine_.failure.value().code, Code::kIo);
  CutPowerAndRestart();
  EXPECT_EQ(BodiesIn().at(0), "safe");
}

}  // namespace
}  // namespace settle::node
