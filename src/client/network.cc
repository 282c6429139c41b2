#include "client/network.h"

#include <pthread.h>

namespace settle::client {
namespace {

thread_local const Network* network_of_thread = nullptr;

}  // namespace

void Network::Start() {
  thread_ = std::thread([this] {
    network_of_thread = this;
    pthread_setname_np(pthread_self(), "settle-network");
    loop_.Run();
  });
}

void Network::Stop() {
  if (!thread_.joinable()) return;
  loop_.Stop();
  thread_.join();
}

bool Network::IsThisThread() const { return network_of_thread == this; }

void Network::Dial(const HostPort& server, sdk::Dialer::Done done) {
  if (const std::optional<Address> address = Address::Parse(server.host, server.port)) {
    return dialer_.Dial(*address, std::move(done));
  }
  if (!resolver_) resolver_.emplace(loop_, "settle-resolver", 2);
  RunThen(
      *resolver_, [server] { return Resolve(server); },
      [this, host = server.host, done = std::move(done)](const Result<Address>& address) {
        if (!address) return done(Fail(Code::kUnavailable, "{}", address.error().message));
        dialer_.Dial(*address, done, host);
      });
}

}  // namespace settle::client
