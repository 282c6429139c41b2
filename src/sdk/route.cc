#include "sdk/route.h"

#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

namespace settle::sdk {
namespace {

namespace json = boost::json;

constexpr std::string_view kLeaderId = "0";

// These two throw if the JSON has the wrong shape.

int32_t QueueCount(const json::value& queues, std::string_view name, int32_t permission) {
  if ((queues.at("perm").to_number<int32_t>() & permission) == 0) return 0;
  return std::clamp(queues.at(name).to_number<int32_t>(), 0, kMaxQueuesPerBroker);
}

Result<Route> ToRoute(const json::value& body) {
  Route route;
  for (const json::value& broker : body.at("brokerDatas").as_array()) {
    const json::value* leader = broker.at("brokerAddrs").as_object().if_contains(kLeaderId);
    if (leader == nullptr) continue;
    SETTLE_ASSIGN(const HostPort address, HostPort::Parse(leader->as_string(), wire::kBrokerPort));
    for (const json::value& queues : body.at("queueDatas").as_array()) {
      if (queues.at("brokerName") != broker.at("brokerName")) continue;
      route.push_back({.name = std::string(broker.at("brokerName").as_string()),
                       .leader = address,
                       .readable_queues = QueueCount(queues, "readQueueNums", kMayRead),
                       .writable_queues = QueueCount(queues, "writeQueueNums", kMayWrite)});
      break;
    }
  }
  return route;
}

// Strict JSON will do: servers quote integer keys for the version that we claim.
Result<Route> ParseRoute(std::string_view body) {
  try {
    return ToRoute(json::parse(body));
  } catch (const std::exception& error) {
    return Fail(Code::kCorrupt, "{}", error.what());
  }
}

}  // namespace

void FindRoute::Write(Connection& connection, Connection::Done done) const {
  connection.Request(wire::RequestCode::kRoute, std::array{wire::Field{"topic", topic}}, {},
                     std::move(done));
}

Result<Route> FindRoute::Read(const wire::Frame& reply) {
  SETTLE_TRY(ExpectSuccess(reply.header));
  Result<Route> route = ParseRoute(reply.body);
  if (!route) return Fail(Code::kCorrupt, "a malformed route: {}", route.error().message);
  return route;
}

}  // namespace settle::sdk
