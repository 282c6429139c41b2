#include "sdk/dialer.h"

#include <limits>
#include <utility>

#include "net/socket.h"

namespace settle::sdk {
namespace {

constexpr Duration kExpiryPeriod = 100ms;

// The pool's limits protect a server from its peers. A client holds only what its caller asks for.
constexpr size_t kUnlimited = std::numeric_limits<size_t>::max();
constexpr net::StreamLimits kLimits = {
    .streams = kUnlimited, .large_frame_bytes = kUnlimited, .buffer_bytes = kUnlimited};

}  // namespace

Dialer::Dialer(net::EventLoop& loop, const Clock& clock, Duration timeout)
    : loop_(loop), clock_(clock), timeout_(timeout), pool_(loop, kLimits) {
  loop_.Every(kExpiryPeriod, [this] { ExpireRequests(); });
}

void Dialer::Dial(const Address& address, Done done) {
  net::Connect(loop_, address, timeout_,
               [this, done = std::move(done)](Result<std::unique_ptr<net::Socket>> socket) {
                 if (!socket) {
                   done(Fail(socket.error()));
                   return;
                 }
                 const auto connection = std::make_shared<Connection>(pool_, std::move(*socket),
                                                                      loop_, clock_, timeout_);
                 pool_.Add(connection);
                 connections_.push_back(connection);
                 done(connection);
               });
}

void Dialer::ExpireRequests() {
  std::erase_if(connections_, [](const auto& connection) { return !connection->open(); });
  for (const auto& connection : connections_) connection->ExpireRequests();
}

}  // namespace settle::sdk
