#include "node/renewals.h"

#include <algorithm>

#include "base/checksum.h"
#include "node/leases.h"

namespace settle::node {

void Renewals::Keep(GroupId group, std::string_view client_id, const broker::Receipt& receipt) {
  kept_[{group, receipt.queue, receipt.offset}] = {receipt, Hash64(client_id)};
}

bool Renewals::Forget(GroupId group, const broker::Receipt& receipt) {
  const auto found = kept_.find({group, receipt.queue, receipt.offset});
  if (found == kept_.end() || receipt.issued_at < found->second.receipt.issued_at) return false;
  kept_.erase(found);
  return true;
}

void Renewals::GiveBackAll(GroupId group, std::string_view client_id) {
  std::vector<broker::Receipt> receipts;
  erase_if(kept_, [&, client = Hash64(client_id)](const auto& entry) {
    if (std::get<GroupId>(entry.first) != group || entry.second.client != client) return false;
    receipts.push_back(entry.second.receipt);
    return true;
  });
  if (!receipts.empty()) GiveBackUnsent(ledger_, group, std::move(receipts));
}

void Renewals::Sweep() {
  if (kept_.empty()) kept_ = decltype(kept_)();
  erase_if(kept_, [this](const auto& entry) {
    // If the disk is behind, there is time to try again.
    const auto wanted = ledger_.Decide([&](const broker::Decision& decision) -> Result<bool> {
      return RenewIfDue(decision, std::get<GroupId>(entry.first), entry.second);
    });
    return !wanted.value_or(true);
  });
}

bool Renewals::RenewIfDue(const broker::Decision& decision, GroupId id, const Kept& kept) const {
  const broker::Group* group = decision.state.groups.Find(id);
  const broker::Lease* lease = group != nullptr ? broker::FindLease(*group, kept.receipt) : nullptr;
  if (lease == nullptr || lease->until <= decision.now ||
      decision.now + kTerm > lease->granted_at + kLongest) {
    return false;
  }
  if (lease->until - decision.now > kTerm / 2) return true;
  // One that has lost its connection may still be at work, and come back.
  const auto is_holder = [&](const Member& each) { return Hash64(each.client_id) == kept.client; };
  return std::ranges::none_of(sessions_.MembersOf(group->config.name), is_holder) ||
         broker::RenewLease(decision, *group, kept.receipt, kTerm);
}

}  // namespace settle::node
