#pragma once

#include <functional>
#include <memory>

#include "base/result.h"
#include "http_client/network.h"
#include "http_client/poller.h"
#include "http_client/request.h"

namespace settle::http_client {

// Makes many requests at a time, over connections that it keeps. Only the poller's thread may use
// it. Each request costs a little more for every connection that the client has.
class ConcurrentClient {
 public:
  using Done = std::function<void(Result<Reply>)>;

  // Make it before `poller` starts, and destroy it after that has stopped. Idle connections are
  // closed to keep within `kept_connections`.
  ConcurrentClient(Poller& poller, Network& network, size_t kept_connections);
  ~ConcurrentClient();

  // Calls `done` later, with what Client::Send() would give, except that a reply that is too long
  // is cut short. If the network refuses every address, its reason is the failure.
  void Start(Request request, Done done);

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace settle::http_client
