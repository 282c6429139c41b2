#pragma once

#include <map>

#include "node/ledger.h"

namespace settle::node {

// Notices the leases that run out. Nearly all are acknowledged first, so they get no timer each.
class LeaseExpiry final : private Ledger::Observer {
 public:
  explicit LeaseExpiry(Ledger& ledger);

  void Tick();

 private:
  void OnChange(const broker::Change& change, Position position) override;
  void Expect(GroupId group, WallTime until);

  Ledger& ledger_;
  std::map<GroupId, WallTime> earliest_;  // None of the group's leases runs out before this.
  MonoTime swept_at_;
};

}  // namespace settle::node
