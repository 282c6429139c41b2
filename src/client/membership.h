#pragma once

#include <future>
#include <list>
#include <optional>
#include <span>

#include "client/cluster.h"
#include "client/member.h"
#include "client/share.h"

namespace settle::client {

// A consumer's side of its group: all that happens on the network thread. The methods are for one
// of the program's threads at a time.
class Membership {
 public:
  // The options, stock and reporter must outlive it.
  Membership(const ConsumerOptions& options, std::span<const HostPort> name_servers,
             sdk::Security security, Stock& stock, Reporter& reporter);

  // Starts filling the stock, and waits as Consumer::Start() says.
  Status Join();

  // Must follow Join(), once. Waits as Consumer::Stop() says.
  Status Leave();

 private:
  void AdvanceSoon();
  void Advance();

  Cluster cluster_;
  Member member_;
  std::list<Share> shares_;
  bool advance_due_ = false;
  // Each is dropped once it is kept.
  std::optional<std::promise<Status>> joined_{std::in_place};
  std::optional<std::promise<Status>> left_;
};

}  // namespace settle::client
