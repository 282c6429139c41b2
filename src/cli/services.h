#pragma once

#include <memory>
#include <optional>

#include "callback/dispatcher.h"
#include "cli/premises.h"
#include "grpc/service.h"
#include "http/service.h"
#include "node/replica.h"
#include "outbox/relays.h"
#include "remoting/connection.h"
#include "watch/watcher.h"

namespace settle::cli {

// All that works on one node: the front ends, the outbox relays, callbacks and alarms.
class Services final : public node::FrontEnds {
 public:
  // On Detach(), `pass_on` gets the connections that can go on at another server.
  Services(Premises& premises, node::Node& node, net::Accept pass_on = nullptr);

  void Accept(std::unique_ptr<net::Socket> socket);

  // Call it once a second.
  void Sweep();

  // Runs `done` once the outbox relays have finished what they had begun.
  void StopRelays(Task done) { relays_.Stop(std::move(done)); }

  void Tick() override;
  void Drain(Task done) override;
  void Detach() override;

 private:
  void AllowHosts();
  void StartRelays();

  Premises& premises_;
  node::Node& node_;
  net::Accept pass_on_;
  watch::Watcher watcher_;
  outbox::Relays relays_;
  remoting::Service remoting_;
  std::optional<grpc::Service> grpc_;  // Until Detach().
  callback::Dispatcher callbacks_;
  http::Service http_;
};

}  // namespace settle::cli
