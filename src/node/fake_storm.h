#pragma once

#include <string>
#include <vector>

#include "node/fake_cluster.h"
#include "node/fake_workload.h"

namespace settle::node {

// One run of a replica group under the seeded workload, and every kind of fault at once: crashes,
// power cuts, failing, full and stalled disks, pauses, partitions, a lost etcd, leaping clocks and
// changes of membership. Once in a run, a member also loses what it had synced.
class FakeStorm {
 public:
  // Totals over many runs, to show that they reach what they are meant to.
  struct Tally {
    size_t delivered = 0;
    size_t epochs = 0;
    size_t losses = 0;
    size_t promotions = 0;
  };

  explicit FakeStorm(uint64_t seed);

  // Gives the promises that were broken.
  std::vector<std::string> Run(int actions, Tally& tally);

 private:
  using Machine = FakeCluster::Machine;

  void Act();
  void Strike();
  void Harm(Machine& machine);
  void Partition();
  void Lose(Machine& machine);
  void Relent(Machine& machine);
  void Crash(Machine& machine);
  void Tend(Machine& machine);
  bool Reconnect();
  bool Recover();
  void Finish();
  bool OneIn(uint64_t chances) { return random_() % chances == 0; }
  Machine& AnyMachine();

  std::mt19937_64 random_;
  // The workload's clients must outlast the nodes.
  broker::Rules rules_;
  FakeWorkload workload_;
  FakeCluster cluster_;
  FakeCluster::Term* term_ = nullptr;
  bool has_lost_ = false;
  bool has_promoted_ = false;
  std::vector<std::string> faults_;
};

}  // namespace settle::node
