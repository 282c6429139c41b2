#pragma once

#include <optional>
#include <string>

#include "base/address.h"

namespace settle::remoting {

// Where clients should dial this broker. Unless told otherwise, that is the address at which each
// has already reached it.
struct Endpoint {
  uint16_t port = 0;
  std::optional<HostPort> advertised;
  std::optional<Address> advertised_address;  // If that name resolves here.

  // For routes. `local` is our end of the client's connection.
  [[nodiscard]] std::string Text(const Address& local) const {
    return advertised ? advertised->ToString() : local.WithPort(port).ToString();
  }

  // For messages and their ids, which have no room for a name.
  [[nodiscard]] Address StoreHost(const Address& local) const {
    return advertised_address.value_or(local.WithPort(port));
  }
};

}  // namespace settle::remoting
