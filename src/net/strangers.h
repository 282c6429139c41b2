#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "base/address.h"

namespace settle::net {

// The streams that have no claim to their place in a full pool. Ids grow with time.
class Strangers {
 public:
  // Either may be repeated.
  void Add(const Address& peer, uint64_t id);
  void Remove(const Address& peer, uint64_t id);

  // The oldest from the address that has the most, so that a flood displaces only itself.
  // Requires: there is one.
  [[nodiscard]] uint64_t FirstToGo() const;

 private:
  std::map<std::string, std::set<uint64_t>> by_ip_;
};

}  // namespace settle::net
