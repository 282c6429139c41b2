#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "client/link.h"
#include "client/name_servers.h"
#include "client/network.h"
#include "client/reporter.h"
#include "sdk/route.h"
#include "wire/heartbeat.h"

namespace settle::client {

// A broker's share of a topic, and the way to it.
struct Broker : sdk::BrokerRoute {
  std::shared_ptr<Link> link;  // Null while it has no leader.

  [[nodiscard]] sdk::Connection* connection() const { return link ? link->connection() : nullptr; }
  [[nodiscard]] bool opening() const { return link && link->opening(); }
  // Requires: it is neither open nor opening.
  [[nodiscard]] Error WhyAway() const;
};

// Differs from that of every other client.
std::string NewClientId();

// All the servers that one producer or consumer talks to.
//
// Its users act on states, not events: each has an Advance() that starts whatever is due, and that
// is called ten times a second and whenever a broker's link opens or fails.
class Cluster {
 public:
  // Brokers are greeted with `heartbeat`.
  Cluster(std::span<const HostPort> name_servers, sdk::Security security, Duration timeout,
          wire::Heartbeat heartbeat, Reporter& reporter);

  // For other threads. Stop() hangs up on every server, and nothing runs after it.
  void Start(Task advance, sdk::Connection::Listener on_request);
  void Stop();

  // Connects to each leader, and stays connected for as long as its link is held.
  std::vector<Broker> Reach(const sdk::Route& route);

  [[nodiscard]] Network& network() { return network_; }
  [[nodiscard]] NameServers& name_servers() { return name_servers_; }
  [[nodiscard]] Reporter& reporter() const { return setting_.reporter; }
  [[nodiscard]] const wire::Heartbeat& heartbeat() const { return heartbeat_; }

 private:
  void Tick();

  Network network_;
  wire::Heartbeat heartbeat_;
  NameServers name_servers_;
  Link::Setting setting_;
  std::map<std::string, std::shared_ptr<Link>> brokers_;  // By address.
};

}  // namespace settle::client
