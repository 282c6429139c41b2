#include "node/ledger.h"

namespace settle::node {

Ledger::Ledger(std::unique_ptr<store::Store> store, broker::State state, Config config,
               const Clock& clock, OnFailure on_failure)
    : store_(std::move(store)),
      state_(std::move(state)),
      config_(std::move(config)),
      clock_(clock),
      on_failure_(std::move(on_failure)),
      rows_(store_->tables()),
      gate_(store_->log()),
      checkpointed_at_(clock.Mono()) {
  store_->Watch([this](const Status& status) { OnProgress(status); });
}

void Ledger::DecideWhenRoom(std::function<void(const broker::Decision&)> decide) {
  WhenRoom([this, decide = std::move(decide)] { decide(MakeDecision()); });
}

void Ledger::WhenRoom(Task task) {
  if (HasRoom() && waiting_for_room_.empty()) return task();
  waiting_for_room_.push_back(std::move(task));
}

QueueOffset Ledger::CommittedEnd(QueueId queue) const {
  const QueueOffset end = state_.QueueAt(queue).end;
  if (gate_.Admits(gate_.Now())) return end;
  return end - store_->CountFrom(queue, gate_.committed());
}

void Ledger::Tick() {
  store_->Tick(clock_.Mono());
  CheckpointIfDue();
}

void Ledger::Close(Task done) {
  closed_ = true;
  on_closed_ = std::move(done);
  CheckpointIfDue();
}

void Ledger::Record(wire::StoredMessage& stored) {
  store_->Append(stored);
  state_.Apply(stored);
  for (Observer* observer : observers_) observer->OnMessage(stored);
}

Position Ledger::Record(const broker::Change& change) {
  const Position position = store_->AppendChange(broker::EncodeChange(change));
  state_.Apply(change, position, rows_);
  for (Observer* observer : observers_) observer->OnChange(change, position);
  return position;
}

void Ledger::OnProgress(const Status& status) {
  if (!status) {
    closed_ = true;
    return on_failure_(status.error());
  }
  // With one replica, durable is committed.
  gate_.Advance(store_->log().durable());
  CheckpointIfDue();
  while (HasRoom() && !waiting_for_room_.empty()) {
    const Task task = std::move(waiting_for_room_.front());
    waiting_for_room_.pop_front();
    task();
  }
}

void Ledger::CheckpointIfDue() {
  if (store_->checkpointing()) return;
  if (!store_->changed()) {
    if (on_closed_) std::exchange(on_closed_, nullptr)();
    return;
  }
  const MonoTime now = clock_.Mono();
  if (closed_ || store_->NeedsCheckpoint() || now - checkpointed_at_ >= config_.checkpoint_period) {
    checkpointed_at_ = now;
    store_->BeginCheckpoint(state_.Save());
    gate_.After([this] { store_->PublishCheckpoint(); });
  }
}

}  // namespace settle::node
