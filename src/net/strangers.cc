#include "net/strangers.h"

#include <algorithm>
#include <utility>

namespace settle::net {

void Strangers::Add(const Address& peer, uint64_t id) { by_ip_[std::string(peer.ip())].insert(id); }

void Strangers::Remove(const Address& peer, uint64_t id) {
  const auto found = by_ip_.find(std::string(peer.ip()));
  if (found == by_ip_.end()) return;
  found->second.erase(id);
  if (found->second.empty()) by_ip_.erase(found);
}

uint64_t Strangers::FirstToGo() const {
  const auto crowd_then_age = [](const auto& entry) {
    return std::pair(entry.second.size(), ~*entry.second.begin());
  };
  return *std::ranges::max_element(by_ip_, {}, crowd_then_age)->second.begin();
}

}  // namespace settle::net
