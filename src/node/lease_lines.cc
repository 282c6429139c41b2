#include "node/lease_lines.h"

#include <limits>

#include "broker/names.h"

namespace settle::node {
namespace {

constexpr GroupId kAfterAllGroups{std::numeric_limits<uint32_t>::max()};
constexpr TopicId kAfterAllTopics{std::numeric_limits<uint32_t>::max()};

}  // namespace

LeaseLines::LeaseLines(Ledger& ledger) : ledger_(ledger) { ledger.Watch(*this); }

void LeaseLines::Join(LineId line, Waiter waiter) {
  peers_.insert(waiter.peer);
  lines_[line].push_back(std::move(waiter));
  if (!ledger_.gate().Admits(ledger_.gate().Now())) OfferOnCommit(line.first);
}

void LeaseLines::Offer(LineId line) {
  // One that takes an offer may come back at once, to join the line or make offers itself.
  auto entry = lines_.extract(line);
  if (!entry) return;
  std::list<Waiter>& waiters = entry.mapped();
  for (auto waiter = waiters.begin(); waiter != waiters.end();) {
    const Answer answer = waiter->offer();
    if (answer == Answer::kNothingForAnyone) break;
    waiter = answer == Answer::kTaken ? waiters.erase(waiter) : std::next(waiter);
  }
  if (waiters.empty()) return;
  std::list<Waiter>& newcomers = lines_[line];
  newcomers.splice(newcomers.begin(), waiters);
}

void LeaseLines::Disconnect(const Peer& peer) {
  if (peers_.erase(&peer) == 0) return;
  for (std::list<Waiter>& waiters : std::views::values(lines_)) {
    waiters.remove_if([&peer](const Waiter& waiter) { return waiter.peer == &peer; });
  }
}

void LeaseLines::Tick() {
  const MonoTime now = ledger_.clock().Mono();
  if (now - swept_at_ < 200ms) return;
  swept_at_ = now;
  // No record announces the end of an ordered lease, or that a peer has room for a reply.
  OfferToEach({}, {kAfterAllTopics, {}});

  std::list<Waiter> late;
  for (std::list<Waiter>& waiters : std::views::values(lines_)) {
    for (auto next = waiters.begin(); next != waiters.end();) {
      if (const auto waiter = next++; waiter->deadline <= now) {
        late.splice(late.end(), waiters, waiter);
      }
    }
  }
  for (const Waiter& waiter : late) waiter.give_up();
}

void LeaseLines::OnMessage(const wire::StoredMessage& stored) {
  if (lines_.empty() || !stored.queued) return;
  OfferOnCommit(broker::SourceOfLeaseRetryTopic(stored.message.topic).value_or(stored.topic));
}

void LeaseLines::OnChange(const broker::Change& change, Position /*position*/) {
  if (const auto* changed = std::get_if<broker::LeaseChanged>(&change)) {
    OfferOnCommit(changed->queue.topic);
  }
}

void LeaseLines::OfferOnCommit(TopicId topic) {
  const auto first = lines_.lower_bound({topic, {}});
  if (first == lines_.end() || first->first.first != topic) return;
  const std::pair due(topic, ledger_.gate().Now());
  if (!offers_due_.insert(due).second) return;
  ledger_.gate().After([this, topic, due] {
    offers_due_.erase(due);
    OfferToEach({topic, {}}, {topic, kAfterAllGroups});
  });
}

void LeaseLines::OfferToEach(LineId first, LineId after) {
  for (auto line = lines_.lower_bound(first); line != lines_.end() && line->first < after;) {
    const LineId id = line->first;
    Offer(id);
    line = lines_.upper_bound(id);
  }
}

}  // namespace settle::node
