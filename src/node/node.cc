#include "node/node.h"

#include "broker/names.h"
#include "node/recovery.h"

namespace settle::node {

Result<std::unique_ptr<Node>> Node::Open(const store::Machine& machine, const Clock& clock,
                                         const Config& config, Ledger::OnFailure on_failure) {
  SETTLE_ASSIGN(auto store, store::Store::Open(machine, config.store));
  SETTLE_ASSIGN(broker::State state, Recover(*store));
  return std::make_unique<Node>(machine.disk, std::move(store), std::move(state), config, clock,
                                std::move(on_failure));
}

Node::Node(Disk& data_disk, std::unique_ptr<store::Store> store, broker::State state,
           const Config& config, const Clock& clock, Ledger::OnFailure on_failure)
    : disk(data_disk),
      ledger(std::move(store), std::move(state), config, clock, std::move(on_failure)) {}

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

}  // namespace settle::node
