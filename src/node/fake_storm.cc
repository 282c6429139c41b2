#include "node/fake_storm.h"

#include <map>
#include <memory>
#include <utility>

#include "cluster/orders.h"

namespace settle::node {

FakeStorm::FakeStorm(uint64_t seed)
    : random_(seed), workload_(rules_, seed), cluster_(seed, seed % 4 == 0 ? 4 : 3) {
  cluster_.config.rules = rules_;
  cluster_.config.rules.retention = OneIn(8) ? 1s : OneIn(2) ? 1min : 1h;
  if (cluster_.machines.size() > 3) cluster_.machines.back().standby = OneIn(2);
  for (Machine& machine : cluster_.machines) cluster_.Start(machine);
  if (!OneIn(8)) cluster_.PassUntil([this] { return cluster_.IsWhole(); });
}

std::vector<std::string> FakeStorm::Run(int actions, Tally& tally) {
  for (; actions > 0 && cluster_.faults().empty(); --actions) {
    Act();
    if (OneIn(7)) Strike();
  }
  if (cluster_.faults().empty()) Finish();
  tally.delivered += workload_.delivered();
  tally.epochs += Raw(cluster_.Look().roster.epoch);
  tally.losses += has_lost_ ? 1 : 0;
  tally.promotions += has_promoted_ ? 1 : 0;
  for (const auto* more : {&cluster_.faults(), &workload_.faults()})
    faults_.insert(faults_.end(), more->begin(), more->end());
  return faults_;
}

void FakeStorm::Act() {
  for (Machine& machine : cluster_.machines) Tend(machine);
  // A client may stay for a while with a leader that has been replaced.
  if (term_ == nullptr || !term_->running() || OneIn(8)) Reconnect();
  if (term_ != nullptr && term_->running()) return workload_.Act();
  cluster_.Pass(Duration(random_() % 100));
  for (uint64_t steps = random_() % 20; steps > 0 && cluster_.Step(); --steps) {
  }
}

bool FakeStorm::Reconnect() {
  FakeCluster::Term* open = cluster_.OpenTerm();
  if (open != nullptr && std::exchange(term_, open) != open) workload_.Connect(*open);
  return open != nullptr;
}

FakeStorm::Machine& FakeStorm::AnyMachine() {
  Machine* leading = cluster_.LeadingMachine();
  return leading != nullptr && OneIn(4) ? *leading
                                        : cluster_.machines[random_() % cluster_.machines.size()];
}

void FakeStorm::Strike() {
  cluster_.Audit();
  Machine& machine = AnyMachine();
  switch (random_() % 16) {
    case 0:
      Partition();
      break;
    case 1:
      cluster_.network.Reset(random_());
      cluster_.etcd.DeliverLate();
      break;
    case 2:
      cluster_.etcd.down = OneIn(2);
      machine.cut_off_from_etcd = OneIn(2);
      break;
    case 3:
    case 4:
      if (!has_lost_ && OneIn(2) && cluster_.IsWhole()) Lose(machine);
      break;
    case 5:
    case 6:
    case 7:
    case 8:
    case 9:
      Harm(machine);
      break;
    default:
      cluster_.network.Heal();
      cluster_.etcd.down = false;
      for (Machine& each : cluster_.machines) {
        if (!OneIn(4)) Relent(each);
      }
  }
  if (OneIn(4)) cluster_.Pass(Duration(random_() % 3500));
}

void FakeStorm::Harm(Machine& machine) {
  FakeDisk& disk = *machine.disk;
  switch (random_() % 11) {
    case 0:
      machine.paused = true;
      return;
    case 1:
      machine.disk_stalled = true;
      return;
    case 2:
      return disk.SetCapacity(disk.Space()->total_bytes - disk.Space()->free_bytes);
    case 3:
      workload_.ExpectLeaps();
      return machine.clock.Leap(OneIn(2) ? 24h : -1h);
    case 4:
    case 5:
      return disk.FailOperation(disk.operations() + (random_() % 40),
                                OneIn(2) ? FakeDisk::Fault::kCrash : FakeDisk::Fault::kError);
    case 6:
      if (machine.process) machine.member()->Leave();
      return;
    case 7:
      std::ignore = cluster_.Order(cluster::Remove(cluster_.Look(), machine.address));
      return;
    case 8:
      for (Machine& each : cluster_.machines) Crash(each);
      return;
    default:
      return Crash(machine);
  }
}

// Halves, an isolated member, one-way links, a bridge and a ring all come of this.
void FakeStorm::Partition() {
  Machine& isolated = AnyMachine();
  const bool at_random = OneIn(2);
  if (!at_random) isolated.cut_off_from_etcd = OneIn(2);
  for (const Machine& from : cluster_.machines) {
    for (const Machine& to : cluster_.machines) {
      if (at_random ? OneIn(3) : &from == &isolated || &to == &isolated)
        cluster_.network.Block(from.address, to.address);
    }
  }
}

// A wiped disk, a flipped bit in any file of the log, or a last file cut short.
void FakeStorm::Lose(Machine& machine) {
  if (!machine.process) return;
  has_lost_ = machine.lossy = true;
  workload_.ExpectDamage();
  const uint64_t kind = random_() % 3;
  if (kind != 0 || OneIn(2)) Crash(machine);
  if (kind == 2) {
    machine.disk = std::make_unique<FakeDisk>(random_());
    return;
  }
  std::vector<std::string> files = machine.disk->List("log").value();
  const std::string& file = kind == 0 ? files[random_() % files.size()] : files.back();
  machine.disk->Tamper("log/" + file, [&](std::string& bytes) {
    const size_t place = random_() % (bytes.size() + 1);
    if (kind == 1) bytes.resize(place / kBlockBytes * kBlockBytes);
    if (kind == 0 && place < bytes.size())
      bytes[place / kBlockBytes * kBlockBytes + (place % 200)] ^= 1;
  });
}

void FakeStorm::Crash(Machine& machine) {
  FakeCluster::Kill(machine);
  machine.disk->ClearFault();
  if (OneIn(2)) machine.disk->CutPower();
}

void FakeStorm::Relent(Machine& machine) {
  machine.paused = machine.disk_stalled = machine.cut_off_from_etcd = false;
  machine.disk->SetCapacity(kGiB);
  if (const cluster::Member* member = machine.member();
      member != nullptr && member->leaving() && member->leader() == nullptr) {
    const cluster::Roster roster = cluster_.Look().roster;
    const bool removed = roster.IsRemoved(member->id()) && !roster.in_sync.contains(member->id());
    Crash(machine);
    if (removed) machine.disk = std::make_unique<FakeDisk>(random_());
  }
  if (!machine.process) cluster_.Start(machine);
}

// Ends a process that has stopped by itself.
void FakeStorm::Tend(Machine& machine) {
  if (machine.process && machine.member()->damaged() && !has_lost_ && faults_.empty()) {
    faults_.push_back(machine.address + " has found damage that nothing did");
  }
  if (!machine.process || (!machine.ended && !machine.disk->has_failed())) return;
  if (machine.ended && !machine.ended->message.starts_with("injected") &&
      machine.ended->code != Code::kNoSpace) {
    faults_.push_back(machine.ended->message);
  }
  Crash(machine);
}

// With one member lost, and the only other of the set restarted, it takes a person.
bool FakeStorm::Recover() {
  const auto is_whole = [this] {
    for (Machine& machine : cluster_.machines) {
      Tend(machine);
      Relent(machine);
    }
    return cluster_.IsWhole();
  };
  if (cluster_.PassUntil(is_whole, 40s)) return true;
  const cluster::GroupView group = cluster_.Look();
  for (const Machine& machine : cluster_.machines) {
    if (!has_lost_ || has_promoted_ || machine.lossy || !machine.process ||
        !group.roster.in_sync.contains(machine.member()->id()))
      continue;
    Result<cluster::Roster> next = cluster::Promote(group, machine.address, /*lineage=*/2);
    // The workload's consumers cannot be recalled, and here nothing is lost.
    if (next) next->promoted = false;
    has_promoted_ = group.roster.in_sync.size() == 2 && cluster_.Order(next);
  }
  return cluster_.PassUntil(is_whole, 40s);
}

// With the faults over, the group must mend itself, and all that was promised must arrive.
void FakeStorm::Finish() {
  cluster_.network.Heal();
  cluster_.etcd.down = false;
  for (Machine& machine : cluster_.machines) {
    if (!machine.disk->has_failed()) machine.disk->ClearFault();
    // What was timed by a clock that had leapt is otherwise not due for days.
    machine.clock.Leap(cluster_.clock.Wall() + (30 * 24h) - machine.clock.Wall());
  }
  for (int tries = 0; !(Recover() && Reconnect() && workload_.Drain()); ++tries) {
    if (tries == 3) {
      faults_.emplace_back("the group does not recover");
      return;
    }
  }
  cluster_.Audit();
  std::map<Position, std::string> states;
  for (const Machine& machine : cluster_.machines) {
    if (Ledger* ledger = machine.ledger()) {
      const std::string state = ledger->state().Save();
      if (states.emplace(ledger->store().log().end(), state).first->second != state)
        faults_.emplace_back("replicas differ");
    }
  }
}

}  // namespace settle::node
