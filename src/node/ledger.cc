#include "node/ledger.h"

#include "node/recovery.h"

namespace settle::node {

Result<std::unique_ptr<Ledger>> Ledger::Open(const store::Machine& machine, const Clock& clock,
                                             const Config& config, OnFailure on_failure) {
  SETTLE_ASSIGN(auto store, store::Store::Open(machine, config.store));
  SETTLE_ASSIGN(broker::State state, Recover(*store));
  return std::make_unique<Ledger>(std::move(store), std::move(state), config, clock,
                                  std::move(on_failure));
}

Ledger::Ledger(std::unique_ptr<store::Store> store, broker::State state, Config config,
               const Clock& clock, OnFailure on_failure)
    : store_(std::move(store)),
      state_(std::move(state)),
      config_(std::move(config)),
      clock_(clock),
      on_failure_(std::move(on_failure)),
      rows_(store_->tables()),
      keys_(store_->tables()),
      gate_(store_->log()) {
  store_->Watch([this](const Status& status) { OnProgress(status); });
}

Status Ledger::Record(const broker::Change& change) {
  return Decide([&change](const broker::Decision& decision) {
    decision.journal.Record(change);
    return Status();
  });
}

void Ledger::DecideWhenRoom(std::function<void(const broker::Decision&)> decide) {
  JoinLineForRoom({[this, decide = std::move(decide)] { decide(MakeDecision()); }});
}

void Ledger::WhenRoom(Task task) {
  keys_.Fetch([this, task = std::move(task)] { JoinLineForRoom({task, /*takes_refusal=*/true}); });
}

void Ledger::JoinLineForRoom(Waiter waiter) {
  if ((HasRoom() && waiting_for_room_.empty()) || (refusal_ && waiter.takes_refusal)) {
    return waiter.task();
  }
  waiting_for_room_.push_back(std::move(waiter));
}

QueueOffset Ledger::CommittedEnd(QueueId queue) const {
  const QueueOffset end = state_.QueueAt(queue).end;
  if (gate_.Admits(gate_.Now())) return end;
  return end - store_->CountFrom(queue, gate_.committed());
}

void Ledger::Tick() {
  store_->Tick(clock_.Mono());
  keys_.Tick(clock_.Mono());
  CheckpointIfDue();
}

void Ledger::AfterSync(Task task) {
  if (store_->log().synced() >= gate_.Now()) return gate_.After(std::move(task));
  waiting_for_sync_.emplace_back(gate_.Now(), [this, task = std::move(task), ticket = gate_.Now()] {
    gate_.Admits(ticket) ? task() : gate_.After(task);
  });
  if (!config_.store.sync_every_write) store_->RequestSync();
}

// The checkpoint begins with the next write's progress, since a decision may be under way now.
void Ledger::AfterCheckpoint(Task task) {
  waiting_for_checkpoint_.emplace_back(gate_.Now(), std::move(task));
}

void Ledger::Close(Task done) {
  closed_ = true;
  AfterCheckpoint(std::move(done));
}

void Ledger::Drain(Task done) {
  closed_ = true;
  gate_.After(std::move(done));
}

void Ledger::Replicate(Task on_progress) {
  on_progress_ = std::move(on_progress);
  store_->Follow();
  gate_.Advance(store_->published());
}

void Ledger::Commit(Position position) {
  position = std::min(position, store_->log().durable());
  if (position <= gate_.committed()) return;
  gate_.Advance(position);
  MoveOn();
}

Status Ledger::Follow(std::string_view& batches) {
  Replayer replayer(state_, store_->tables());
  SETTLE_TRY(store_->Adopt(batches, replayer));
  CheckpointIfDue();
  return {};
}

void Ledger::Refuse(std::optional<Error> reason) {
  refusal_ = std::move(reason);
  for (Waiter& waiter : std::exchange(waiting_for_room_, {})) JoinLineForRoom(std::move(waiter));
}

void Ledger::Confirm() {
  if (on_progress_) store_->Touch();
}

void Ledger::Journal::Record(wire::StoredMessage& stored) {
  ledger_.store_->Append(stored);
  ledger_.state_.Apply(stored);
  for (Observer* observer : ledger_.observers_) observer->OnMessage(stored);
}

Position Ledger::Journal::Record(const broker::Change& change) {
  const Position position = ledger_.store_->AppendChange(broker::EncodeChange(change));
  ledger_.state_.Apply(change, position, ledger_.rows_);
  if (const auto* set = std::get_if<broker::KeySet>(&change)) ledger_.keys_.OnSet(*set);
  for (Observer* observer : ledger_.observers_) observer->OnChange(change, position);
  return position;
}

void Ledger::OnProgress(const Status& status) {
  if (!status) {
    closed_ = true;
    return on_failure_(status.error());
  }
  // With one replica, durable is committed.
  on_progress_ ? on_progress_() : gate_.Advance(store_->log().durable());
  MoveOn();
}

void Ledger::MoveOn() {
  RunUpTo(store_->log().synced(), waiting_for_sync_);
  CheckpointIfDue();
  while (HasRoom() && !waiting_for_room_.empty()) {
    const Task task = std::move(waiting_for_room_.front().task);
    waiting_for_room_.pop_front();
    task();
  }
}

void Ledger::RunUpTo(Position reached, Line& line) {
  while (!line.empty() && line.front().first <= reached) {
    const Task task = std::move(line.front().second);
    line.pop_front();
    task();
  }
}

void Ledger::CheckpointIfDue() {
  RunUpTo(store_->published(), waiting_for_checkpoint_);
  const bool due = !waiting_for_checkpoint_.empty() || store_->NeedsCheckpoint();
  if (!due || store_->checkpointing() || !store_->changed()) return;
  Confirm();  // It may end with an empty batch, which must commit too.
  store_->BeginCheckpoint(state_.Save(), /*last=*/closed_);
  gate_.After([this] { store_->PublishCheckpoint(); });
}

}  // namespace settle::node
