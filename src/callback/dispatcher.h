#pragma once

#include <map>
#include <memory>
#include <set>

#include "base/hash_map.h"
#include "callback/address_guard.h"
#include "callback/courier.h"
#include "callback/feed.h"
#include "node/node.h"

namespace settle::callback {

// Posts the messages of every callback. Only the loop's thread may use it. Destroy it once the
// loop has stopped; attempts that were in flight are then made again after the next start.
class Dispatcher final : private node::Ledger::Observer {
 public:
  // It keeps to about `descriptors` open files.
  Dispatcher(node::Node& node, AddressGuard guard, size_t descriptors);

  // Call it every Node::kTickPeriod.
  void Tick();

  [[nodiscard]] const AddressGuard& guard() const { return guard_; }

 private:
  void OnChange(const broker::Change& change, Position position) override;
  void Adopt(GroupId group);
  void Wake(GroupId group);
  void AdvanceWoken();
  void OnDone(const Deliveries& deliveries);

  node::Ledger& ledger_;
  Feed::Shared shared_;
  std::map<GroupId, std::shared_ptr<Feed>> feeds_;
  std::set<GroupId> woken_;
  HashMap<GroupId, MonoTime> waiting_;  // When each is to be woken.
  AddressGuard guard_;
  http_client::SystemNetwork system_network_;
  GuardedNetwork network_{guard_, system_network_};
  Courier courier_;
};

}  // namespace settle::callback
