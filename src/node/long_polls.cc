#include "node/long_polls.h"

namespace settle::node {

LongPolls::LongPolls(Ledger& ledger) : ledger_(ledger) { ledger.Watch(*this); }

void LongPolls::Wait(const Peer& peer, QueueId queue, MonoTime deadline, Task wake) {
  const Id id = ++last_id_;
  polls_.emplace(id, Poll{&peer, queue, deadline, std::move(wake)});
  by_deadline_.emplace(deadline, id);
  by_peer_.emplace(&peer, id);
  Waiters& waiters = by_queue_[queue];
  waiters.polls.insert(id);
  if (ledger_.CommittedEnd(queue) < ledger_.state().QueueAt(queue).end) {
    WakeOnCommit(queue, waiters);
  }
}

void LongPolls::Disconnect(const Peer& peer) {
  auto poll = by_peer_.lower_bound({&peer, 0});
  while (poll != by_peer_.end() && poll->first == &peer) Remove(poll++->second);
}

void LongPolls::Tick() {
  const MonoTime now = ledger_.clock().Mono();
  while (!by_deadline_.empty() && by_deadline_.begin()->first <= now) {
    Remove(by_deadline_.begin()->second)();
  }
}

void LongPolls::OnMessage(const wire::StoredMessage& stored) {
  if (!stored.queued) return;
  if (Waiters* waiters = FindIn(by_queue_, stored.queue())) WakeOnCommit(stored.queue(), *waiters);
}

void LongPolls::OnChange(const broker::Change& change, Position /*position*/) {
  if (const auto* committed = std::get_if<broker::OffsetsCommitted>(&change)) {
    for (const broker::OffsetCommit& commit : committed->commits) {
      Waiters* waiters = commit.imposed ? FindIn(by_queue_, commit.queue) : nullptr;
      if (waiters != nullptr) WakeOnCommit(commit.queue, *waiters);
    }
  } else if (const auto* deleted = std::get_if<broker::TopicDeleted>(&change)) {
    for (auto& [queue, waiters] : by_queue_) {
      if (queue.topic == deleted->id) WakeOnCommit(queue, waiters);
    }
  }
}

void LongPolls::WakeOnCommit(QueueId queue, Waiters& waiters) {
  if (std::exchange(waiters.wake_due, true)) return;
  ledger_.gate().After([this, queue] {
    const std::set<Id> woken = std::move(by_queue_.at(queue).polls);
    by_queue_.erase(queue);
    for (const Id id : woken) Remove(id)();
  });
}

Task LongPolls::Remove(Id id) {
  Poll poll = std::move(polls_.at(id));
  polls_.erase(id);
  by_deadline_.erase({poll.deadline, id});
  by_peer_.erase({poll.peer, id});
  if (Waiters* waiters = FindIn(by_queue_, poll.queue)) {
    waiters->polls.erase(id);
    if (waiters->polls.empty() && !waiters->wake_due) by_queue_.erase(poll.queue);
  }
  return std::move(poll.wake);
}

}  // namespace settle::node
