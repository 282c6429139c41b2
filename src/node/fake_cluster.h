#pragma once

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "base/fake_disk.h"
#include "cluster/fake_network.h"
#include "cluster/fake_registry.h"
#include "cluster/member.h"
#include "node/fake_host.h"
#include "node/replica.h"

namespace settle::node {

// The real members of one replica group, on fake disks, clocks, a fake network and a fake etcd.
// Nothing happens until it is told to run, and then the seed picks the order of what would be
// concurrent. All the while, it checks that the log keeps what has been acknowledged.
class FakeCluster {
 public:
  static constexpr std::string_view kGroup = "broker-a";

  struct Process;

  struct Machine {
    Machine(std::string name, uint64_t seed);
    ~Machine();

    // Each is null unless there is one.
    [[nodiscard]] cluster::Member* member() const;
    [[nodiscard]] Ledger* ledger() const;

    std::string address;
    std::unique_ptr<FakeDisk> disk;
    FakeClock clock;
    bool standby = false;
    bool paused = false;
    bool disk_stalled = false;
    bool cut_off_from_etcd = false;
    bool lossy = false;          // It has been made to lose something that it had synced.
    std::optional<Error> ended;  // Why its process has stopped by itself.
    std::unique_ptr<Process> process;
  };

  // One member's time of serving.
  class Term final : public FakeHost {
   public:
    Term(FakeCluster& cluster, Node& node)
        : cluster_(cluster), node_(&node), epoch_(node.ledger.store().log().mark().epoch()) {}

    bool Step() override { return cluster_.Step(); }
    void Elapse(Duration time) override { cluster_.Pass(time); }
    [[nodiscard]] bool running() const override { return node_ != nullptr; }
    [[nodiscard]] Node& node() override { return *node_; }

    [[nodiscard]] Epoch epoch() const { return epoch_; }
    void End() { node_ = nullptr; }

   private:
    FakeCluster& cluster_;
    Node* node_;
    Epoch epoch_;
  };

  // Founds the group, with no process running.
  explicit FakeCluster(uint64_t seed, size_t size = 3);

  void Start(Machine& machine);
  // The page cache survives.
  static void Kill(Machine& machine);

  bool Step();
  // Ticks every so often, and runs until idle between ticks, but not after the last.
  void Pass(Duration time);
  // Returns false if `reached` is still false after that long.
  bool PassUntil(const std::function<bool()>& reached, Duration limit = 60s);

  [[nodiscard]] cluster::GroupView Look();
  // Swaps in what a person's order has given.
  Status Order(const Result<cluster::Roster>& next);

  // The latest term, if it still serves and takes decisions.
  [[nodiscard]] Term* OpenTerm();
  // Whether it has a leader, a full in-sync set, and every running member is ready.
  [[nodiscard]] bool IsWhole();
  [[nodiscard]] Machine* LeadingMachine();

  // After a person has accepted a loss.
  void ForgetAcknowledged() { acknowledged_ = {}; }
  // Checks that each member of the in-sync set has all that was acknowledged.
  void Audit();
  [[nodiscard]] const std::vector<std::string>& faults() const { return faults_; }

  Config config;
  FakeClock clock;
  cluster::FakeEtcd etcd{clock};
  cluster::FakeNetwork network;

 private:
  class Terminal;

  bool StepOne(Machine& machine);
  void NoteCommit(Node& node);

  std::mt19937_64 random_;
  std::list<Term> terms_;
  store::LogMark acknowledged_;
  std::vector<std::string> faults_;

 public:
  std::deque<Machine> machines;  // Last, since its processes use all the rest.
};

}  // namespace settle::node
