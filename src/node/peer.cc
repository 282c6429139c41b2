#include "node/peer.h"

#include <utility>

namespace settle::node {

void Peer::DropTurns() {
  closed_ = true;
  waiting_.clear();
}

void Peer::TakeTurn(Task read) {
  if (closed_) return;
  waiting_.push_back(std::move(read));
  GiveTurns();
}

bool Peer::TryTakeTurn() {
  const bool taken = HasTurn();
  if (taken) ++turns_;
  return taken;
}

bool Peer::HasTurn() const {
  constexpr int kMostTurns = 4;
  return turns_ < kMostTurns && HasRoomForReply();
}

void Peer::EndTurn() {
  --turns_;
  GiveTurns();
}

void Peer::GiveTurns() {
  // A turn that ends at once must not deepen the stack.
  if (std::exchange(giving_, true)) return;
  while (!waiting_.empty() && HasTurn()) {
    ++turns_;
    const Task read = std::move(waiting_.front());
    waiting_.pop_front();
    read();
  }
  giving_ = false;
}

}  // namespace settle::node
