#include "callback/dispatcher.h"

#include <algorithm>
#include <utility>

#include "node/callbacks.h"

namespace settle::callback {
namespace {

constexpr size_t kMostKeptConnections = 1024;

}  // namespace

// Each standing may have a third of the descriptors for attempts, and a sixth for idle connections.
Dispatcher::Dispatcher(node::Node& node, AddressGuard guard, size_t descriptors)
    : ledger_(node.ledger),
      shared_{.ledger = node.ledger,
              .leases = node.leases,
              .allowances = {Allowance((descriptors / 3) + 1, Allowance::kMostBytes / 2),
                             Allowance((descriptors / 3) + 1, Allowance::kMostBytes),
                             Allowance(0, Allowance::kMostBytes / 2)},
              .wake = [this](GroupId group) { Wake(group); },
              .random = std::minstd_rand(ToMillis(node.ledger.clock().Wall()))},
      guard_(std::move(guard)),
      courier_(ledger_.store().loop(), ledger_.clock(), network_,
               std::min((descriptors / 6) + 1, kMostKeptConnections),
               [this](const Deliveries& deliveries) { OnDone(deliveries); }) {
  node::AbandonAllAttempts(ledger_, [this] {
    ledger_.Watch(*this);
    for (const broker::Group& group : ledger_.state().groups.all()) {
      if (group.callback) Adopt(group.id);
    }
  });
}

void Dispatcher::Tick() {
  const MonoTime now = ledger_.clock().Mono();
  for (const auto& [group, due] : waiting_) {
    if (due <= now) Wake(group);
  }
}

void Dispatcher::OnChange(const broker::Change& change, Position /*position*/) {
  if (const auto* set = std::get_if<broker::CallbackSet>(&change)) Adopt(set->group);
  if (const auto* deleted = std::get_if<broker::GroupDeleted>(&change)) Wake(deleted->id);
}

void Dispatcher::Adopt(GroupId group) {
  std::shared_ptr<Feed>& feed = feeds_[group];
  if (feed == nullptr) feed = std::make_shared<Feed>(shared_, group);
  feed->Refresh();
  Wake(group);
}

void Dispatcher::Wake(GroupId group) {
  if (woken_.empty()) ledger_.Later([this] { AdvanceWoken(); });
  woken_.insert(group);
}

void Dispatcher::AdvanceWoken() {
  Deliveries starting;
  for (const GroupId group : std::exchange(woken_, {})) {
    const auto feed = feeds_.find(group);
    if (feed == feeds_.end()) continue;
    waiting_.erase(group);
    if (const MonoTime due = feed->second->Advance(starting, waiting_.size());
        due != Feed::kNever) {
      waiting_[group] = due;
    }
    if (feed->second->ended()) feeds_.erase(feed);
  }
  if (!starting.empty()) courier_.Take(std::move(starting));
  for (Allowance& allowance : shared_.allowances) allowance.ResumeReceiving();
}

void Dispatcher::OnDone(const Deliveries& deliveries) {
  for (const auto& delivery : deliveries) {
    ledger_.DecideWhenRoom([this, delivery](const broker::Decision& decision) {
      feeds_.at(delivery->group)->Finish(decision, *delivery);
      Wake(delivery->group);
    });
  }
}

}  // namespace settle::callback
