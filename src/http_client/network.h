#pragma once

#include <sys/socket.h>

#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/result.h"

namespace settle::http_client {

// How a ConcurrentClient finds hosts, and gets its sockets.
class Network {
 public:
  struct KnownHost {
    HostPort name;
    std::vector<Address> addresses;
  };

  virtual ~Network() = default;

  // Names that are not to be looked up. It is asked before each request.
  [[nodiscard]] virtual std::vector<KnownHost> KnownHosts() const { return {}; }

  // A new TCP socket, which the client will connect to that very address. Every connection starts
  // here, after any look-up.
  virtual Result<int> SocketFor(const Address& address) = 0;
};

class SystemNetwork final : public Network {
 public:
  Result<int> SocketFor(const Address& address) override;
};

// Nothing if it is null, or not of IPv4 or IPv6.
std::optional<Address> AddressIn(const sockaddr* address);

// Where a URL leads, as the clients read it: "http://2130706433" is 127.0.0.1:80. Fails unless it
// is a whole http or https URL.
Result<HostPort> DestinationOf(const std::string& url);

}  // namespace settle::http_client
