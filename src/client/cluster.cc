#include "client/cluster.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <ranges>
#include <utility>

#include "base/secrets.h"
#include "base/text.h"
#include "sdk/membership.h"

namespace settle::client {

Error Broker::WhyAway() const {
  if (link) return *link->failure();
  return {Code::kUnavailable, fmt::format("broker {} has no leader", Quoted(name))};
}

std::string NewClientId() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  ::gethostname(host.data(), host.size() - 1);
  return fmt::format("{}@{}#{:.16}", host.data(), ::getpid(), RandomToken());
}

Cluster::Cluster(std::span<const HostPort> name_servers, sdk::Security security, Duration timeout,
                 wire::Heartbeat heartbeat, Reporter& reporter)
    : network_(timeout, std::move(security)),
      heartbeat_(std::move(heartbeat)),
      name_servers_(network_, reporter, name_servers),
      setting_{.network = network_,
               .reporter = reporter,
               .greet = [this](sdk::Connection& broker, auto done) {
                 sdk::Call(broker, sdk::SendHeartbeat{heartbeat_}, std::move(done));
               }} {}

void Cluster::Start(Task advance, sdk::Connection::Listener on_request) {
  constexpr Duration kTickPeriod = 100ms;
  setting_.on_change = std::move(advance);
  setting_.on_request = std::move(on_request);
  network_.loop().Every(kTickPeriod, [this] { Tick(); });
  network_.Post([this] { Tick(); });
  network_.Start();
}

void Cluster::Stop() {
  network_.Stop();
  name_servers_.Close();
  for (const auto& link : std::views::values(brokers_)) link->Close();
}

std::vector<Broker> Cluster::Reach(const sdk::Route& route) {
  std::vector<Broker> reached;
  for (const sdk::BrokerRoute& broker : route) {
    reached.push_back({broker});
    if (!broker.has_leader()) continue;
    std::shared_ptr<Link>& link = brokers_[broker.leader.ToString()];
    if (!link) {
      link = std::make_shared<Link>(setting_, broker.leader);
      link->Advance();
    }
    reached.back().link = link;
  }
  return reached;
}

void Cluster::Tick() {
  name_servers_.Advance();
  std::erase_if(brokers_, [](const auto& entry) { return entry.second.use_count() == 1; });
  for (const auto& link : std::views::values(brokers_)) link->Advance();
  setting_.on_change();
}

}  // namespace settle::client
