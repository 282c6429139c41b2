#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/address.h"
#include "base/result.h"
#include "http_client/network.h"

namespace settle::callback {

// The addresses of this machine's interfaces, as they are now.
std::vector<Address> InterfaceAddresses();

// Keeps callbacks from link-local addresses, clouds' metadata services and Settle itself. Other
// private addresses are the usual targets, and pass. Thread-safe.
struct AddressGuard {
  std::vector<uint16_t> own_ports;
  // Besides the loopback ones. Their ports do not count.
  std::function<std::vector<Address>()> own_addresses = InterfaceAddresses;
  // Where clients are told to dial, which may be a balancer or a NAT, and have a port of its own.
  std::optional<Address> advertised;

  // Fails with kForbidden.
  [[nodiscard]] Status Check(const Address& address) const;
};

// Gives sockets only for addresses that pass the guard. Both must outlive it.
class GuardedNetwork final : public http_client::Network {
 public:
  GuardedNetwork(const AddressGuard& guard, Network& network) : guard_(guard), network_(network) {}

  [[nodiscard]] std::vector<KnownHost> KnownHosts() const override { return network_.KnownHosts(); }

  Result<int> SocketFor(const Address& address) override {
    SETTLE_TRY(guard_.Check(address));
    return network_.SocketFor(address);
  }

 private:
  const AddressGuard& guard_;
  Network& network_;
};

}  // namespace settle::callback
