#include "cli/services.h"

#include <string>
#include <string_view>

#include "base/api.h"
#include "callback/settings.h"
#include "cluster/member.h"
#include "grpc/connection.h"
#include "http/connection.h"

namespace settle::cli {

Services::Services(Premises& premises, node::Node& node, net::Accept pass_on)
    : premises_(premises),
      node_(node),
      pass_on_(std::move(pass_on)),
      watcher_(node, premises.settings.alarm_after),
      relays_(node.ledger.store().loop(), node.sources),
      remoting_{node, premises.endpoint},
      grpc_(std::in_place, node, premises.loop,
            grpc::Service::Options{premises.descriptors.for_grpc,
                                   premises.settings.plaintext == Plaintext::kAll}),
      callbacks_(
          node,
          {.own_ports = premises.ports(), .advertised = remoting_.endpoint.advertised_address},
          premises.descriptors.for_callbacks),
      http_{node, watcher_, [this](broker::NewCallback added, std::string_view retry) {
              return callback::Complete(std::move(added), retry, callbacks_.guard());
            }} {
  http_.takes_credentials_in_the_clear = premises.settings.plaintext == Plaintext::kAll;
  watcher_.metrics.Add([this, &premises](watch::Exposition& out) {
    out.Gauge("settle_connections", "Open connections.").Add(premises.streams.size());
    out.Gauge("settle_connections_limit", "The most that it takes.")
        .Add(premises.descriptors.for_clients);
    out.Gauge("settle_grpc_connections", "Open gRPC connections, each of which counts as two.")
        .Add(grpc_->connections());
    out.Gauge("settle_grpc_calls", "gRPC calls under way, long polls and sessions included.")
        .Add(grpc_->calls());
  });
  AllowHosts();
  StartRelays();
}

// A request may have come through any member.
void Services::AllowHosts() {
  const Settings& settings = premises_.settings;
  http_.allowed_hosts = settings.http_hosts;
  if (settings.advertise) http_.allowed_hosts.push_back(settings.advertise->host);
  if (node_.member == nullptr) return;
  for (const cluster::Presence& member : node_.member->own()->present) {
    if (const auto where = HostPort::Parse(member.addresses.peer, 0))
      http_.allowed_hosts.push_back(where->host);
  }
}

void Services::StartRelays() {
  for (const OutboxSettings& outbox : premises_.settings.outboxes) {
    if (const cluster::Member* member = node_.member) {
      const std::string& home = member->view().charter.value().home;
      if (member->group() != (outbox.broker_name.empty() ? home : outbox.broker_name)) continue;
    }
    relays_.Start(outbox.config);
  }
}

void Services::Accept(std::unique_ptr<net::Socket> socket) {
  net::StreamPool& streams = premises_.streams;
  if (premises_.StandardPortOf(*socket) == kHttpPort) {
    return streams.Add(std::make_shared<http::Connection>(streams, std::move(socket), http_));
  }
  if (premises_.StandardPortOf(*socket) == grpc::kPort) {
    return streams.Add(std::make_shared<grpc::Connection>(streams, std::move(socket), *grpc_));
  }
  streams.Add(std::make_shared<remoting::Connection>(streams, std::move(socket), remoting_));
}

void Services::Tick() {
  watcher_.Tick();
  callbacks_.Tick();
  if (grpc_) grpc_->Tick();
}

void Services::Sweep() {
  remoting_.questions.Sweep();
  grpc_->Sweep();
  if (node_.member != nullptr) AllowHosts();
}

void Services::Drain(Task done) {
  StopRelays([this, done = std::move(done)] {
    if (!grpc_) return;
    // Its replies come back as input, so they must be through before the freeze.
    grpc_->Drain([this, done] {
      premises_.streams.Freeze();
      done();
    });
  });
}

void Services::Detach() {
  premises_.streams.MoveAll(pass_on_);
  // Its thread may still have calls for the node.
  grpc_.reset();
}

}  // namespace settle::cli
