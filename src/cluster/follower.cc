#include "cluster/follower.h"

#include <utility>
#include <variant>

#include "base/logging.h"
#include "cluster/timing.h"

namespace settle::cluster {
namespace {

constexpr Duration kRedialPause = 40ms;
constexpr Duration kPauseAfterTrouble = 3s;

}  // namespace

void Follower::Tick() {
  const MonoTime now = self_.clock.Mono();
  if (!link_) {
    if (now < dial_at_) return;
    link_ = network_.Dial(roster_.addresses.peer);
    link_->Listen(*this);
    quiet_since_ = acked_at_ = now;
  }
  if (now - quiet_since_ > kPatience) return Drop(0ms);
  Advance();
  if (link_ && now - acked_at_ >= kHeartbeat) SendAck();
}

void Follower::Advance() {
  if (link_ && stage_ == Stage::kSilent) Greet();
  if (stage_ != Stage::kStreaming) return;
  if (self_.keeper.damaged() && !told_of_damage_) return Drop(0ms);
  for (; !inbox_.empty(); inbox_.pop_front()) {
    const std::optional<std::string_view> rest = Append(inbox_.front());
    if (!rest) return;
    inbox_.front().erase(0, inbox_.front().size() - rest->size());
    if (!inbox_.front().empty()) break;
  }
  if (caught_up()) self_.keeper.Trust();
  if (const Position synced = self_.log().synced(); std::exchange(ack_.synced, synced) != synced)
    SendAck();
  self_.replica.Commit(committed_);
}

bool Follower::HasLineage() const {
  return self_.keeper.open() && !diverged_ && self_.keeper.identity().lineage == roster_.lineage &&
         self_.replica.store().log_id() == roster_.log_id;
}

void Follower::Greet() {
  if (self_.keeper.busy() || self_.keeper.resting() ||
      (HasLineage() && self_.log().synced() < self_.log().end()))
    return;
  Hello hello{.lineage = roster_.lineage, .epoch = roster_.epoch, .who = self_.presence()};
  if (HasLineage()) hello.log = self_.log().mark();
  hello.damaged = told_of_damage_ = self_.keeper.damaged();
  link_->Send(hello);
  stage_ = Stage::kGreeted;
  ack_ = {};
}

void Follower::OnMessage(const Message& message, std::string_view payload) {
  quiet_since_ = self_.clock.Mono();
  if (const auto* refusal = std::get_if<Refusal>(&message)) {
    LogError("the leader at {} refuses this member: {}", roster_.addresses.peer, refusal->why);
    return Drop(kPauseAfterTrouble);
  }
  answered_ = true;
  if (const auto* welcome = std::get_if<Welcome>(&message)) OnWelcome(*welcome);
  if (std::holds_alternative<Piece>(message)) OnPiece(payload);
  if (const auto* shipment = std::get_if<Shipment>(&message)) {
    committed_ = shipment->committed;
    heard_at_ = self_.clock.Wall();
    OnShipment(payload);
  }
}

void Follower::OnWelcome(const Welcome& welcome) {
  if (stage_ != Stage::kGreeted || !HasLineage()) return Drop(kRedialPause);
  if (welcome.shared == self_.log().end()) {
    stage_ = Stage::kStreaming;
    caught_up_ = welcome.caught_up;
    return Advance();
  }
  stage_ = Stage::kSilent;
  if (welcome.shared >= self_.replica.store().known_committed()) {
    return self_.keeper.Reopen(welcome.shared);
  }
  diverged_ = true;
  self_.keeper.NoteDamage(
      {Code::kCorrupt,
       fmt::format("the leader's log differs from position {} on", Raw(welcome.shared))});
}

void Follower::OnShipment(std::string_view batches) {
  if (stage_ != Stage::kStreaming) return;
  const std::optional<std::string_view> rest = inbox_.empty() ? Append(batches) : batches;
  if (!rest) return;
  if (!rest->empty()) inbox_.emplace_back(*rest);
  self_.replica.Commit(committed_);
}

std::optional<std::string_view> Follower::Append(std::string_view batches) {
  while (!batches.empty()) {
    const Status taken = self_.replica.Follow(batches);
    if (taken) continue;
    if (taken.error().code == Code::kBusy) break;
    Drop(kPauseAfterTrouble);
    if (taken.error().code == Code::kInvalid) {
      LogError("from the leader at {}: {}", roster_.addresses.peer, taken.error().message);
    } else {
      hooks_.on_failure(taken.error());
    }
    return std::nullopt;
  }
  return batches;
}

void Follower::OnPiece(std::string_view piece) {
  if (stage_ == Stage::kSilent) return Drop(kRedialPause);
  if (std::exchange(stage_, Stage::kCopying) != Stage::kCopying) {
    // A log that is only behind has nothing that the leader's lacks.
    const bool spare = self_.sound() && (HasLineage() || self_.log().end() == Position{});
    LogInfo("copying the log from the leader at {}", roster_.addresses.peer);
    self_.keeper.BeginCopy(roster_.lineage, /*keep=*/!spare);
    diverged_ = false;
    inbox_.clear();
  }
  const auto on_taken = [this, alive = weak_from_this()](const Result<bool>& last) {
    if (!last) LogError("cannot copy the leader's log: {}", last.error().message);
    if (alive.expired() || stage_ != Stage::kCopying) return;
    if (!last) return Drop(kPauseAfterTrouble);
    ++ack_.pieces;
    SendAck();
    if (*last) stage_ = Stage::kSilent;
  };
  self_.keeper.TakePiece(std::string(piece), on_taken);
}

void Follower::SendAck() {
  acked_at_ = self_.clock.Mono();
  ack_.leaving = self_.leaving;
  link_->Send(ack_);
}

void Follower::OnClosed(const Error& /*why*/) { Drop(kRedialPause); }

void Follower::Drop(Duration pause) {
  link_.reset();
  stage_ = Stage::kSilent;
  ack_ = {};
  inbox_.clear();
  dial_at_ = self_.clock.Mono() + pause;
  if (std::exchange(answered_, false)) hooks_.on_lost();
}

}  // namespace settle::cluster
