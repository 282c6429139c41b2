#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/address.h"
#include "base/result.h"
#include "base/time.h"
#include "net/event_loop.h"
#include "net/stream_pool.h"
#include "sdk/connection.h"
#include "sdk/security.h"

namespace settle::sdk {

// Opens connections on one loop, and times out their requests. Not thread-safe.
class Dialer {
 public:
  using Done = std::function<void(Result<std::shared_ptr<Connection>>)>;

  // `timeout` is for connecting and for each reply. `loop` and `clock` must outlive the dialer,
  // and the loop must run nothing once the dialer is destroyed.
  Dialer(net::EventLoop& loop, const Clock& clock, Duration timeout, Security security = {});

  // Calls `done` from the loop. With TLS, the certificate must be for `host`, or else the address.
  void Dial(const Address& address, Done done, std::string host = {});

 private:
  std::shared_ptr<Connection> Open(std::unique_ptr<net::Socket> socket, const std::string& host);
  void ExpireRequests();

  net::EventLoop& loop_;
  const Clock& clock_;
  Duration timeout_;
  Security security_;
  net::StreamPool pool_;
  std::vector<std::shared_ptr<Connection>> connections_;
};

}  // namespace settle::sdk
