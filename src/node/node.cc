#include "node/node.h"

#include "broker/names.h"

namespace settle::node {

Result<std::unique_ptr<Node>> Node::Open(const store::Machine& machine, const Clock& clock,
                                         const Config& config, Ledger::OnFailure on_failure) {
  SETTLE_ASSIGN(auto ledger, Ledger::Open(machine, clock, config, std::move(on_failure)));
  return std::make_unique<Node>(machine.disk, std::move(ledger));
}

Node::Node(Disk& data_disk, std::shared_ptr<Ledger> opened)
    : disk(data_disk), owned_ledger(std::move(opened)) {}

void Node::Tick() {
  traffic.Tick();
  offsets.Tick();
  moves.Tick();
  stalls.Tick();
  redrives.Tick();
  lease_expiry.Tick();
  timers.Tick();
  sessions.Tick();
  rivalries.Tick();
  queue_locks.Tick();
  long_polls.Tick();
  lease_lines.Tick();
  key_sweep.Tick();
  locks.Tick();
  retention.Tick();
  backups.Tick();
  ledger.Tick();
}

Status Node::OnHeartbeat(Peer& peer, const wire::Heartbeat& heartbeat) {
  SETTLE_TRY(broker::CheckClientId(heartbeat.client_id));
  producers.OnHeartbeat(peer, heartbeat);
  Status outcome = sessions.OnHeartbeat(peer, heartbeat);
  for (const auto& consumer : heartbeat.consumers) rivalries.Review(consumer.group);
  return outcome;
}

void Node::Disconnect(const Peer& peer) {
  doorman.Disconnect(peer);
  producers.Disconnect(peer);
  sessions.Disconnect(peer);
  queue_locks.Disconnect(peer);
  long_polls.Disconnect(peer);
  lease_lines.Disconnect(peer);
}

void Node::Close(Task done) {
  ledger.DecideWhenRoom([this, done = std::move(done)](const broker::Decision& decision) {
    offsets.Flush(decision);
    retention.RecordAge(decision);
    ledger.Close(done);
  });
}

void Node::Drain(Task done) {
  ledger.DecideWhenRoom([this, done = std::move(done)](const broker::Decision& decision) {
    offsets.Flush(decision);
    ledger.Drain(done);
  });
}

}  // namespace settle::node
