#include "offline/inspection.h"

#include "node/node_test.h"
#include "store/fake_database.h"

namespace settle::offline {
namespace {

using node::ElementsAre;
using node::HasSubstr;
using node::IsEmpty;

class InspectionTest : public node::NodeTest {
 protected:
  // Stops the process as soon as cleaning has deleted the log's first file.
  void KillOnceCleaned() {
    const auto first_remains = [this] {
      return machine.disk.Open(store::Segments::PathOf({}), {}).has_value();
    };
    for (int hour = 0; first_remains(); ++hour) {
      ASSERT_LT(hour, 1000);
      machine.Pass(1h, 1h);
    }
    machine.Kill();
  }

  // It is then the older checkpoint that the log is compared with.
  Inspection InspectWithoutNewestCheckpoint() {
    const Position newest = store::ListCheckpoints(machine.disk).value().back();
    machine.disk.Tamper(store::CheckpointPath(newest) + "/state",
                        [](std::string& bytes) { bytes.clear(); });
    store::FakeDatabaseEngine databases(machine.disk);
    return Inspect(machine.disk, databases).value();
  }

  // What the checkpoint itself believes of the first queue that was sent to.
  static broker::Queue QueueInCheckpoint(const Inspection& found) {
    const broker::State state = broker::State::Restore(found.checkpoint.state).value();
    return state.topics.Find("filler")->queues.front();
  }
};

TEST_F(InspectionTest, WhatWasTrimmedSinceTheCheckpointIsNotLost) {
  SendFiller();
  KillOnceCleaned();

  const Inspection found = InspectWithoutNewestCheckpoint();

  ASSERT_EQ(QueueInCheckpoint(found).begin, 0);
  EXPECT_THAT(found.faults, ElementsAre(HasSubstr("checkpoint")));
  EXPECT_THAT(found.gaps, IsEmpty());
}

TEST_F(InspectionTest, NorIsATopicThatWasDeletedSince) {
  SendFiller();
  StopAndRestart();
  Done(client.Decide([](const broker::Decision& decision) {
    return broker::DeleteTopic(decision, "filler", [](const auto& /*group*/) { return false; });
  }));
  KillOnceCleaned();

  const Inspection found = InspectWithoutNewestCheckpoint();

  ASSERT_EQ(QueueInCheckpoint(found).end, 100);
  EXPECT_THAT(found.faults, ElementsAre(HasSubstr("checkpoint")));
  EXPECT_THAT(found.gaps, IsEmpty());
}

}  // namespace
}  // namespace settle::offline
