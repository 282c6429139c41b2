#include "callback/address_guard.h"

#include <ifaddrs.h>

#include <algorithm>
#include <array>
#include <memory>

namespace settle::callback {
namespace {

struct Range {
  std::string_view first;
  size_t bits;

  [[nodiscard]] bool Contains(const Address& address) const {
    const Address start = Address::Parse(first, 0).value();
    if (start.is_v6() != address.is_v6()) return false;
    for (size_t bit = 0; bit < bits; ++bit) {
      if (((start.ip()[bit / 8] ^ address.ip()[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
    }
    return true;
  }
};

constexpr std::array<Range, 2> kLinkLocal{{{"169.254.0.0", 16}, {"fe80::", 10}}};

// Those that are not link-local.
constexpr std::array<Range, 5> kMetadata{{
    {"100.100.100.200", 32},  // Alibaba Cloud
    {"168.63.129.16", 32},    // Azure
    {"192.0.0.192", 32},      // Oracle Cloud
    {"fd00:ec2::", 32},       // AWS
    {"fd20:ce::254", 128},    // Google Cloud
}};

// IPv6 addresses that lead to an IPv4 one, and the byte where that starts. Address itself undoes
// the mapped form.
constexpr std::array<std::pair<Range, size_t>, 5> kWrappers{{
    {{"::", 96}, 12},
    {{"::ffff:0:0:0", 96}, 12},
    {{"64:ff9b::", 96}, 12},
    {{"64:ff9b:1::", 48}, 12},
    {{"2002::", 16}, 2},
}};

Address Unwrapped(const Address& address) {
  if (address.IsLoopback()) return address;
  for (const auto& [range, start] : kWrappers) {
    if (range.Contains(address)) return {address.ip().substr(start, 4), address.port()};
  }
  return address;
}

}  // namespace

std::vector<Address> InterfaceAddresses() {
  ifaddrs* list = nullptr;
  if (::getifaddrs(&list) != 0) return {};
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(list, ::freeifaddrs);
  std::vector<Address> addresses;
  for (const ifaddrs* entry = list; entry != nullptr; entry = entry->ifa_next) {
    if (const auto address = http_client::AddressIn(entry->ifa_addr)) addresses.push_back(*address);
  }
  return addresses;
}

Status AddressGuard::Check(const Address& address) const {
  const Address target = Unwrapped(address);
  const auto refuse = [&](std::string_view kind) {
    return Fail(Code::kForbidden, "callbacks may not go to {}, which is {}", address.ToString(),
                kind);
  };
  const auto holds_it = [&](const Range& range) { return range.Contains(target); };
  if (std::ranges::any_of(kLinkLocal, holds_it)) return refuse("a link-local address");
  if (std::ranges::any_of(kMetadata, holds_it)) return refuse("a cloud's metadata service");

  const auto is_own_host = [&] {
    return target.IsLoopback() || target.IsWildcard() ||
           (advertised && target.ip() == advertised->ip()) ||
           std::ranges::count(own_addresses(), target.ip(), &Address::ip) > 0;
  };
  if (target == advertised || (std::ranges::count(own_ports, target.port()) > 0 && is_own_host())) {
    return refuse("one of Settle's own ports");
  }
  return {};
}

}  // namespace settle::callback
