#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>

#include "base/thread_pool.h"
#include "cluster/link.h"
#include "net/stream_pool.h"
#include "net/tls.h"

namespace settle::cluster {

// Connections between members, on TCP. Each is in TLS, keyed by the cluster's secret, so that
// nothing else can read the log or pose as a member.
class Peers final : public Network {
 public:
  struct Hooks {
    std::function<void(std::unique_ptr<Link>)> on_link;
    std::function<void(const Relayed&, std::unique_ptr<net::Socket>)> on_relayed;
  };

  Peers(net::EventLoop& loop, Hooks hooks);
  Peers(const Peers&) = delete;
  Peers& operator=(const Peers&) = delete;
  ~Peers() override { streams_.CloseAll(); }

  // Until this, no connection is made or taken.
  void SetSecret(const std::string& secret);

  // One that has come to this member's peer port.
  void Accept(std::unique_ptr<net::Socket> socket);

  std::unique_ptr<Link> Dial(const std::string& address) override;
  // Calls `done` from the loop.
  void Connect(const std::string& address,
               std::function<void(Result<std::unique_ptr<net::Socket>>)> done);

  void Sweep() { streams_.Sweep(); }

 private:
  class Connection;
  class TcpLink;

  net::EventLoop& loop_;
  Hooks hooks_;
  std::string secret_;
  std::list<net::SharedKeyTls> keys_;  // The last is in use. Sockets may still have the others.
  net::StreamPool streams_;
  ThreadPool resolver_{loop_, "resolver", 1};
};

}  // namespace settle::cluster
