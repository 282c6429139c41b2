#include "http/guards.h"

#include <algorithm>

#include "base/address.h"
#include "base/text.h"

namespace settle::http {
namespace {

std::string_view HostIn(std::string_view authority) {
  if (!authority.starts_with('[')) return TakeUntil(authority, ":");
  return TakeUntil(authority, "]").substr(1);
}

bool IsAllowed(std::string_view host, std::span<const std::string> allowed_hosts) {
  const auto matches = [host](std::string_view allowed) {
    return allowed == "*" || EqualIgnoringCase(host, allowed);
  };
  return Address::Parse(host, 0) || matches("localhost") ||
         std::ranges::any_of(allowed_hosts, matches);
}

bool IsOriginOf(std::string_view origin, std::string_view authority) {
  // A proxy in front may speak TLS.
  const std::string_view scheme = TakeUntil(origin, "://");
  return (scheme == "http" || scheme == "https") && EqualIgnoringCase(origin, authority);
}

}  // namespace

Status CheckNotFromOtherSite(const Request& request, std::string_view authority,
                             std::span<const std::string> allowed_hosts) {
  const size_t hosts = request.CountHeaders("Host");
  if (hosts > 1 || (hosts == 0 && !request.is_http_1_0)) {
    return Fail(Code::kInvalid, "field 'Host' must be given once");
  }
  if (authority.empty()) authority = request.FindHeader("Host").value_or("localhost");
  if (const std::string_view host = HostIn(authority); !IsAllowed(host, allowed_hosts)) {
    return Fail(Code::kForbidden,
                "field 'Host' is {}; if that is this server's name, add it to --http-hosts",
                Quoted(host));
  }
  for (const auto& [name, value] : request.headers) {
    const bool foreign =
        (EqualIgnoringCase(name, "Origin") && !IsOriginOf(value, authority)) ||
        (EqualIgnoringCase(name, "Sec-Fetch-Site") && value != "same-origin" && value != "none");
    if (foreign) {
      return Fail(Code::kForbidden, "field {} is {}: pages of other sites may not use this API",
                  Quoted(name), Quoted(value));
    }
  }
  return {};
}

}  // namespace settle::http
