#include "http/redirects.h"

#include <string>

#include "http/problem.h"
#include "http_client/request.h"
#include "node/placement.h"

namespace settle::http {
namespace {

std::optional<node::Site> OtherHomeFor(const Route& route, const Call& call) {
  using enum Permission;
  if (route.permission == kLock || route.permission == kClaim)
    return node::OtherHomeOfLocks(call.node());
  if (!route.path.starts_with("/v1/topics/{topic}")) return std::nullopt;
  return node::OtherHomeOfTopic(call.node(), call.Part("topic"));
}

}  // namespace

std::optional<Response> RedirectFor(const Route& route, const Call& call) {
  const std::optional<node::Site> home = OtherHomeFor(route, call);
  if (!home) return std::nullopt;
  const std::string& address = home->addresses->http;
  const Error elsewhere{Code::kUnavailable,
                        fmt::format("replica group '{}' has that, at {}", home->broker,
                                    address.empty() ? "no address yet" : address)};
  if (address.empty() || !call.request.target.starts_with('/')) return ToResponse({elsewhere});
  Response response = ToResponse({elsewhere, 307});
  response.headers =
      fmt::format("Location: {}://{}{}\r\n", call.connection().encrypted() ? "https" : "http",
                  address, http_client::PercentEncoded(call.request.target, "/?&=%+"));
  return response;
}

}  // namespace settle::http
