#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/address.h"
#include "net/event_loop.h"
#include "sdk/call.h"
#include "sdk/dialer.h"

namespace settle::migrate {

// Asks RocketMQ's servers many things at once, for a caller that blocks.
class Link {
 public:
  explicit Link(sdk::Security security);

  // Makes one of sdk's typed requests. By the end of the next Await(), take(reply) has been called
  // unless something has failed. It gives a Status.
  template <typename Request, typename Take>
  void Ask(const HostPort& server, const Request& request, Take take) {
    sdk::Connection* connection = Prepare(server);
    if (connection == nullptr) return;
    sdk::Call(*connection, request, [this, server, take = std::move(take)](const auto& reply) {
      Finish(server, reply.and_then(take));
    });
  }

  // Waits for every reply, and gives the first failure.
  Status Await();

 private:
  // Null once something has failed.
  sdk::Connection* Prepare(const HostPort& server);
  Result<std::shared_ptr<sdk::Connection>> Dial(const HostPort& server);
  void Finish(const HostPort& server, const Status& outcome);
  void RunUntilAtMost(size_t unanswered);

  SystemClock clock_;
  net::EventLoop loop_;
  sdk::Dialer dialer_;
  std::map<std::string, std::shared_ptr<sdk::Connection>> connections_;
  size_t unanswered_ = 0;
  size_t stop_at_ = 0;
  Status status_;
};

// For Ask(): keeps the reply, which must own its bytes.
template <typename T>
auto StoreIn(T& into) {
  return [&into](const T& reply) {
    into = reply;
    return Status();
  };
}

}  // namespace settle::migrate
