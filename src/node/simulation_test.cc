// The real node, broker and store under a seeded workload, and the faults of a disk and a process.
// SETTLE_SEEDS=N runs more seeds.

#include "node/fake_workload.h"
#include "node/node_test.h"

namespace settle::node {
namespace {

class Simulation {
 public:
  explicit Simulation(uint64_t seed)
      : machine(seed), workload(machine.config.rules, seed), random(seed) {}

  // Starts the node if it is not running. A start that an injected fault stops is tried again.
  void EnsureRunning() {
    while (!machine.running()) {
      if (machine.failure) Crash();
      const Status started = machine.Start();
      if (started) return workload.Connect(machine);
      const bool full = started.error().code == Code::kNoSpace;
      if (!full && !machine.disk.has_failed()) throw std::runtime_error(started.error().message);
      if (full) machine.disk.SetCapacity(kGiB);
      Crash();
    }
  }

  // After a failure the cache may show what never reached the disk, and the power may go later.
  void Crash() {
    machine.Kill();
    machine.failure.reset();
    machine.disk.ClearFault();
    if (random() % 2 == 0) machine.disk.CutPower();
    if (random() % 4 == 0) FailSoon(/*operations=*/20);
  }

  void FailSoon(uint64_t operations) {
    machine.disk.FailOperation(
        machine.disk.operations() + random() % operations,
        random() % 2 == 0 ? FakeDisk::Fault::kCrash : FakeDisk::Fault::kError);
  }

  void Act() {
    EnsureRunning();
    workload.Act();
  }

  // With the faults over, everything that was promised must arrive.
  void Finish() {
    machine.Kill();
    machine.failure.reset();
    machine.disk.CutPower();
    machine.disk.SetCapacity(kGiB);
    machine.disk_stalled = false;
    EnsureRunning();
    ExpectSameFromOlderCheckpointWithNoIndex();
    EXPECT_TRUE(workload.Drain());
    EXPECT_THAT(workload.faults(), IsEmpty());
  }

  FakeMachine machine;
  FakeWorkload workload;
  std::mt19937_64 random;

 private:
  // The state, the rows that matter, and every message as it is read and as it is found.
  std::vector<std::string> Snapshot() {
    std::vector<std::string> all;
    FakeClient& client = workload.client();
    for (int32_t queue = 0; queue < FakeWorkload::kQueues; ++queue) {
      for (const Seen& message : client.ReadAll(FakeWorkload::kTopic, queue)) {
        const std::string key = std::to_string(std::stoul(message.body));
        EXPECT_THAT(Bodies(client.Search(FakeWorkload::kTopic, {.key = key, .max_messages = 2})),
                    ElementsAre(message.body));
        all.push_back(message.body);
      }
    }
    machine.node().ledger.store().tables().Scan("k", "z", kMiB, [&all](const auto& rows) {
      for (const std::string& key : rows.value().keys()) all.push_back(key + *rows->Find(key));
    });
    machine.RunUntilIdle();
    all.push_back(machine.state().Save());
    return all;
  }

  void ExpectSameFromOlderCheckpointWithNoIndex() {
    machine.node().Tick();
    const std::vector<std::string> before = Snapshot();
    machine.Kill();
    ASSERT_TRUE(machine.disk.Remove("index"));
    std::vector<std::string> checkpoints = machine.disk.List("checkpoints").value();
    std::erase(checkpoints, "unfinished");
    if (checkpoints.size() > 1) {
      machine.disk.Tamper("checkpoints/" + checkpoints.back() + "/state",
                          [](std::string& bytes) { bytes.back() ^= 1; });
    }
    EnsureRunning();
    EXPECT_TRUE(Snapshot() == before);
  }
};

TEST(Simulator, KeepsEveryPromiseWhicheverDiskOperationFails) {
  for (uint64_t seed = 1; seed <= 1 + SeedCount(0) / 100; ++seed) {
    Simulation healthy(seed);
    int actions = 0;
    for (; actions < 220 || healthy.machine.CountLogFiles(".kept") == 0; ++actions) {
      ASSERT_LT(actions, 2000) << "the run must reach cleaning";
      healthy.Act();
    }
    for (uint64_t failing = 0; failing < healthy.machine.disk.operations(); ++failing) {
      SCOPED_TRACE(fmt::format("seed {}, operation {}", seed, failing));
      for (const auto fault : {FakeDisk::Fault::kCrash, FakeDisk::Fault::kError}) {
        Simulation simulation(seed);
        simulation.random.seed(failing);
        simulation.machine.disk.FailOperation(failing, fault);
        int action = 0;
        while (!simulation.machine.disk.has_failed() && action++ < actions) simulation.Act();
        for (action = 0; action < 20; ++action) simulation.Act();
        simulation.Finish();
        ASSERT_FALSE(HasFailure());
      }
    }
  }
}

TEST(Simulator, KeepsEveryPromiseUnderMixedFaults) {
  size_t delivered = 0;
  int gone = 0;
  for (uint64_t seed = 1; seed <= SeedCount(8); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Simulation simulation(seed);
    FakeMachine& machine = simulation.machine;
    for (int action = 0; action < 2000; ++action) {
      simulation.Act();
      const uint64_t fault = simulation.random() % 1500;
      const DiskSpace space = machine.disk.Space().value();
      if (fault < 3) simulation.Crash();
      if (fault == 3 || fault == 4) simulation.FailSoon(100);
      if (fault == 5) machine.disk.SetCapacity(space.total_bytes - space.free_bytes);
      if (fault == 6) machine.disk_stalled = true;
      if (fault == 7) machine.clock.Leap(24h);
      if (fault > 1470) machine.disk_stalled = false;
      if (fault > 1490) machine.disk.SetCapacity(kGiB);
    }
    simulation.Finish();
    ASSERT_FALSE(HasFailure());
    delivered += simulation.workload.delivered();
    gone += machine.CountLogFiles(".gone");
  }
  EXPECT_GT(delivered, 1000);
  EXPECT_GT(gone, 0);
}

}  // namespace
}  // namespace settle::node
