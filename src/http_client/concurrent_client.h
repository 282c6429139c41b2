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

  // The most connections to keep open between requests.
  struct Kept {
    size_t by_libcurl = 1;
    size_t by_shortcut = 0;  // See shortcut.h.
  };

  // Make it before `poller` starts, and destroy it after that has stopped.
  ConcurrentClient(Poller& poller, Network& network, Kept kept);
  ~ConcurrentClient();

  // Calls `done` later, with what Client::Send() would give, except that a reply that is too long
  // is cut short. If the network refuses every address, its reason is the failure.
  void Start(Request request, Done done);

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace settle::http_client
