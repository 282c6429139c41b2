#pragma once

#include <set>

#include "node/ledger.h"
#include "node/peer.h"

namespace settle::node {

// Each request is judged as it arrives, but some last: a long poll, a place in a group, a wait for
// a lock. So every peer is told when someone loses a right.
class Doorman final : private Ledger::Observer {
 public:
  explicit Doorman(Ledger& ledger) : ledger_(ledger) { ledger.Watch(*this); }

  void Connect(Peer& peer) { peers_.insert(&peer); }
  void Disconnect(const Peer& peer);

 private:
  void OnChange(const broker::Change& change, Position position) override;
  void Announce(std::string user);

  Ledger& ledger_;
  std::set<Peer*, std::less<>> peers_;
};

}  // namespace settle::node
