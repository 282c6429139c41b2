#include "node/fake_cluster.h"

#include <algorithm>
#include <array>

#include "base/fake_tasks.h"
#include "base/logging.h"
#include "cluster/orders.h"
#include "node/fake_machine.h"
#include "store/fake_database.h"

namespace settle::node {

class FakeCluster::Terminal final : public FrontEnds {
 public:
  explicit Terminal(Term& term) : term_(term) {}
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() override { term_.End(); }

  void Tick() override {}
  void Drain(Task done) override { done(); }
  void Detach() override { term_.End(); }

 private:
  Term& term_;
};

struct FakeCluster::Process {
  Process(FakeCluster& all, Machine& machine, Config config, uint64_t seed)
      : databases(*machine.disk),
        registry(all.etcd, loop),
        host(all.network, machine.address, [this](auto link) { member.Accept(std::move(link)); }),
        replica({*machine.disk, databases, loop, workers[0], workers[1], workers[2], workers[3]},
                workers[4], machine.clock, std::move(config),
                {[&all](Node& node) {
                   return std::make_unique<Terminal>(all.terms_.emplace_back(all, node));
                 },
                 [&machine](const Error& error) { machine.ended = error; }}),
        member({replica, registry, registry, host, *machine.disk, workers[4], machine.clock},
               {std::string(kGroup), {machine.address}, machine.standby, seed},
               [&machine](const Error& error) { machine.ended = error; }) {
    replica.Join(member);
  }

  store::FakeDatabaseEngine databases;
  FakeLoop loop;
  std::array<FakeWorker, 5> workers{FakeWorker(loop), FakeWorker(loop), FakeWorker(loop),
                                    FakeWorker(loop), FakeWorker(loop)};
  cluster::FakeEtcd::Client registry;
  cluster::FakeNetwork::Host host;
  Replica replica;
  cluster::Member member;
};

FakeCluster::Machine::Machine(std::string name, uint64_t seed)
    : address(std::move(name)), disk(std::make_unique<FakeDisk>(seed)) {}
FakeCluster::Machine::~Machine() = default;

cluster::Member* FakeCluster::Machine::member() const {
  return process ? &process->member : nullptr;
}
Ledger* FakeCluster::Machine::ledger() const {
  return process ? process->replica.ledger() : nullptr;
}

FakeCluster::FakeCluster(uint64_t seed, size_t size) : config(TinyConfig(seed)), random_(seed) {
  SetLogThreshold(std::getenv("SETTLE_LOG") != nullptr ? Severity::kInfo : Severity::kNothing);
  for (size_t index = 0; index < size; ++index)
    machines.emplace_back(fmt::format("m{}", index), random_());
  etcd.Apply(cluster::Init({}, kGroup, {.lineage = 1}).value());
}

void FakeCluster::Start(Machine& machine) {
  machine.ended.reset();
  machine.paused = false;
  config.store.new_log_id = random_();
  machine.process = std::make_unique<Process>(*this, machine, config, random_());
  if (Status started = machine.member()->Start(); !started) machine.ended = started.error();
}

void FakeCluster::Kill(Machine& machine) { machine.process.reset(); }

bool FakeCluster::Step() {
  const uint64_t first = random_();
  for (size_t tried = 0; tried < machines.size(); ++tried) {
    Machine& machine = machines[(first % machines.size() + tried) % machines.size()];
    if (!machine.process || machine.paused || machine.ended || !StepOne(machine)) continue;
    if (Node* node = machine.process->replica.node()) NoteCommit(*node);
    return true;
  }
  return false;
}

bool FakeCluster::StepOne(Machine& machine) {
  Process& process = *machine.process;
  process.registry.cut_off = machine.cut_off_from_etcd;
  constexpr size_t kThreads = 8;
  const uint64_t choice = random_() >> 8;
  for (size_t tried = 0; tried < kThreads; ++tried) {
    const size_t thread = (choice + tried) % kThreads;
    const bool ran = thread == 5   ? process.loop.RunOne()
                     : thread == 6 ? process.registry.Step()
                     : thread == 7 ? process.host.Step(choice / kThreads)
                                   : (thread != 0 || !machine.disk_stalled) &&
                                         process.workers.at(thread).RunOne();
    if (ran) return true;
  }
  return false;
}

void FakeCluster::Pass(Duration time) {
  constexpr Duration kTick = 250ms;
  for (; time > 0ms; time -= kTick) {
    while (Step()) {
    }
    const Duration step = std::min(time, kTick);
    clock.Advance(step);
    etcd.Tick();
    for (Machine& machine : machines) {
      machine.clock.Advance(step);
      if (!machine.process || machine.paused || machine.ended) continue;
      machine.process->registry.Tick();
      machine.process->replica.Tick();
      machine.process->member.Tick();
    }
  }
}

bool FakeCluster::PassUntil(const std::function<bool()>& reached, Duration limit) {
  for (; limit > 0ms && !reached(); limit -= 100ms) Pass(100ms);
  return reached();
}

cluster::GroupView FakeCluster::Look() {
  const cluster::Outcome read = etcd.Apply({.prefix = std::string(cluster::kLivePrefix)});
  return cluster::View::Parse(read.values).value().groups.begin()->second;
}

Status FakeCluster::Order(const Result<cluster::Roster>& next) {
  return next.map(
      [this](const cluster::Roster& roster) { etcd.Apply(Swap(kGroup, Look(), roster)); });
}

FakeCluster::Term* FakeCluster::OpenTerm() {
  const auto latest = std::ranges::max_element(terms_, {}, &Term::epoch);
  const bool open = latest != terms_.end() && latest->running() && latest->node().ledger.HasRoom();
  return open ? &*latest : nullptr;
}

bool FakeCluster::IsWhole() {
  const auto is_ready = [](const Machine& machine) {
    return !machine.process || (!machine.ended && machine.member()->CheckReady());
  };
  if (OpenTerm() == nullptr || !std::ranges::all_of(machines, is_ready)) return false;
  const cluster::GroupView group = Look();
  return group.roster.epoch == OpenTerm()->epoch() &&
         group.roster.in_sync.size() == group.roster.replicas &&
         std::ranges::all_of(group.roster.in_sync, [&](const auto& entry) {
           return group.Find(entry.first) != nullptr && !group.roster.IsRemoved(entry.first) &&
                  std::ranges::find(machines, entry.second, &Machine::address)->process;
         });
}

FakeCluster::Machine* FakeCluster::LeadingMachine() {
  const auto found = std::ranges::find_if(machines, [](const Machine& machine) {
    return machine.process && machine.member()->leader() != nullptr;
  });
  return found != machines.end() ? &*found : nullptr;
}

void FakeCluster::NoteCommit(Node& node) {
  const Position committed = node.ledger.gate().committed();
  const store::LogMark mark = node.ledger.store().log().mark();
  if (SharedPrefix(mark, acknowledged_) < std::min(committed, acknowledged_.position)) {
    faults_.push_back(
        fmt::format("epoch {} has committed over what was acknowledged", Raw(mark.epoch())));
  }
  if (committed <= acknowledged_.position) return;
  acknowledged_ = mark;
  acknowledged_.position = committed;
}

void FakeCluster::Audit() {
  const cluster::Roster roster = Look().roster;
  for (const Machine& machine : machines) {
    if (machine.ledger() == nullptr || machine.lossy ||
        !roster.in_sync.contains(machine.member()->id()))
      continue;
    const store::Log& log = machine.ledger()->store().log();
    if (std::min(log.synced(), SharedPrefix(log.mark(), acknowledged_)) < acknowledged_.position) {
      faults_.push_back(fmt::format("{} is in the in-sync set, but lacks what was acknowledged",
                                    machine.address));
    }
  }
}

}  // namespace settle::node
