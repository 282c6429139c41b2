#pragma once

#include <tuple>

#include "base/hash_map.h"
#include "broker/leases.h"
#include "node/ledger.h"
#include "node/sessions.h"

namespace settle::node {

// Keeps leases going for consumers that leave that to the server, for as long as each is a member
// of its group, by whichever connection. None of this is stored: after a restart they run out.
class Renewals {
 public:
  static constexpr Duration kTerm = 60s;
  static constexpr Duration kLongest = 3h;

  Renewals(Ledger& ledger, const Sessions& sessions) : ledger_(ledger), sessions_(sessions) {}

  // Requires: the lease was just granted for kTerm.
  void Keep(GroupId group, std::string_view client_id, const broker::Receipt& receipt);

  // Returns whether the lease was being kept.
  bool Forget(GroupId group, const broker::Receipt& receipt);

  // The client has shut down, so others can have its messages at once.
  void GiveBackAll(GroupId group, std::string_view client_id);

  // Call it about once a second.
  void Sweep();

 private:
  using Key = std::tuple<GroupId, QueueId, QueueOffset>;

  struct Kept {
    broker::Receipt receipt;
    uint64_t client = 0;  // A hash of its id.
  };

  // Returns whether there is any point in keeping it.
  bool RenewIfDue(const broker::Decision& decision, GroupId id, const Kept& kept) const;

  Ledger& ledger_;
  const Sessions& sessions_;
  HashMap<Key, Kept> kept_;
};

}  // namespace settle::node
