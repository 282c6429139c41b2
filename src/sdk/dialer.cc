#include "sdk/dialer.h"

#include <limits>
#include <utility>

#include "net/socket.h"

namespace settle::sdk {
namespace {

constexpr Duration kExpiryPeriod = 100ms;

// The pool's limits protect a server from its peers. A client holds only what its caller asks for.
constexpr size_t kUnlimited = std::numeric_limits<size_t>::max();
constexpr net::StreamLimits kLimits = {.streams = kUnlimited,
                                       .large_frame_bytes = kUnlimited,
                                       .buffer_bytes = kUnlimited,
                                       .spare_buffers = 4};

}  // namespace

Dialer::Dialer(net::EventLoop& loop, const Clock& clock, Duration timeout, Security security)
    : loop_(loop),
      clock_(clock),
      timeout_(timeout),
      security_(std::move(security)),
      pool_(loop, kLimits) {
  loop_.Every(kExpiryPeriod, [this] { ExpireRequests(); });
}

void Dialer::Dial(const Address& address, Done done, std::string host) {
  if (host.empty()) host = address.IpText();
  net::Connect(loop_, address, timeout_,
               [this, host = std::move(host), done = std::move(done)](auto socket) {
                 if (!socket) return done(Fail(socket.error()));
                 done(Open(std::move(*socket), host));
               });
}

std::shared_ptr<Connection> Dialer::Open(std::unique_ptr<net::Socket> socket,
                                         const std::string& host) {
  if (security_.tls) socket = security_.tls->Connect(loop_, std::move(socket), host);
  auto connection = std::make_shared<Connection>(pool_, std::move(socket), loop_, clock_, timeout_);
  if (!security_.user.empty()) connection->SignAs(security_.user, security_.secret);
  pool_.Add(connection);
  connections_.push_back(connection);
  return connection;
}

void Dialer::ExpireRequests() {
  std::erase_if(connections_, [](const auto& connection) { return !connection->open(); });
  for (const auto& connection : connections_) connection->ExpireRequests();
}

}  // namespace settle::sdk
