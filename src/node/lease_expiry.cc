#include "node/lease_expiry.h"

#include "broker/leases.h"

namespace settle::node {

LeaseExpiry::LeaseExpiry(Ledger& ledger) : ledger_(ledger) {
  for (const broker::Group& group : ledger.state().groups.all()) {
    if (!group.leases.empty()) Expect(group.id, {});
  }
  ledger.Watch(*this);
}

void LeaseExpiry::Tick() {
  if (ledger_.clock().Mono() - swept_at_ < 50ms) return;
  swept_at_ = ledger_.clock().Mono();
  for (auto& [id, earliest] : earliest_) {
    if (earliest > ledger_.clock().Wall()) continue;
    const broker::Group* group = ledger_.state().groups.Find(id);
    const Result<WallTime> next = ledger_.Decide([group](const auto& decision) -> Result<WallTime> {
      return group != nullptr ? broker::ExpireLeases(decision, *group) : WallTime::max();
    });
    earliest = next.value_or(earliest);
  }
  std::erase_if(earliest_, [](const auto& entry) { return entry.second == WallTime::max(); });
}

void LeaseExpiry::OnChange(const broker::Change& change, Position /*position*/) {
  if (const auto* leased = std::get_if<broker::Leased>(&change)) {
    if (!leased->leases.empty()) Expect(leased->group, leased->leases.front().second.until);
  } else if (const auto* changed = std::get_if<broker::LeaseChanged>(&change)) {
    if (changed->lease) Expect(changed->group, changed->lease->until);
  } else if (const auto* saved = std::get_if<broker::GroupSaved>(&change)) {
    // A lower limit on retries can make a last attempt of a lease that has run out.
    Expect(saved->id, {});
  }
}

void LeaseExpiry::Expect(GroupId group, WallTime until) {
  WallTime& earliest = earliest_.try_emplace(group, until).first->second;
  earliest = std::min(earliest, until);
}

}  // namespace settle::node
