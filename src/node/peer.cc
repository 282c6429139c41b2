#include "node/peer.h"

#include <utility>

namespace settle::node {

void Peer::TakeTurn(Task read) {
  waiting_.push_back(std::move(read));
  GiveTurns();
}

void Peer::EndTurn() {
  --turns_;
  GiveTurns();
}

void Peer::GiveTurns() {
  constexpr int kMostTurns = 4;
  // A turn that ends at once must not deepen the stack.
  if (std::exchange(giving_, true)) return;
  while (turns_ < kMostTurns && !waiting_.empty() && HasRoomForReply()) {
    ++turns_;
    const Task read = std::move(waiting_.front());
    waiting_.pop_front();
    read();
  }
  giving_ = false;
}

}  // namespace settle::node
