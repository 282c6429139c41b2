#include "sdk/route.h"

#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

#include "sdk/loose_json.h"

namespace settle::sdk {
namespace {

namespace json = boost::json;

constexpr std::string_view kLeaderId = "0";

// These four throw if the JSON has the wrong shape.

int32_t QueueCount(const json::value& queues, std::string_view name, int32_t permission) {
  if ((queues.at("perm").to_number<int32_t>() & permission) == 0) return 0;
  return std::clamp(queues.at(name).to_number<int32_t>(), 0, kMaxQueuesPerBroker);
}

// With no queues yet.
Result<BrokerRoute> ToBroker(const json::value& body) {
  BrokerRoute broker{.name = std::string(body.at("brokerName").as_string())};
  if (const json::value* leader = body.at("brokerAddrs").as_object().if_contains(kLeaderId)) {
    SETTLE_ASSIGN(broker.leader, HostPort::Parse(leader->as_string(), wire::kBrokerPort));
  }
  return broker;
}

Result<Route> ToRoute(const json::value& body) {
  Route route;
  for (const json::value& listed : body.at("brokerDatas").as_array()) {
    SETTLE_ASSIGN(BrokerRoute broker, ToBroker(listed));
    for (const json::value& queues : body.at("queueDatas").as_array()) {
      if (queues.at("brokerName") != listed.at("brokerName")) continue;
      broker.readable_queues = QueueCount(queues, "readQueueNums", kMayRead);
      broker.writable_queues = QueueCount(queues, "writeQueueNums", kMayWrite);
      route.push_back(std::move(broker));
      break;
    }
  }
  return route;
}

Result<Route> ToBrokers(const json::value& body) {
  Route route;
  for (const auto& listed : body.at("brokerAddrTable").as_object()) {
    SETTLE_ASSIGN(route.emplace_back(), ToBroker(listed.value()));
  }
  return route;
}

Result<Route> ParseRoute(std::string_view body, Result<Route> (*convert)(const json::value&)) {
  Result<Route> route;
  try {
    route = convert(json::parse(body));
  } catch (const std::exception& error) {
    route = Fail(Code::kCorrupt, "{}", error.what());
  }
  if (!route) return Fail(Code::kCorrupt, "a malformed route: {}", route.error().message);
  std::ranges::sort(*route, {}, &BrokerRoute::name);
  return route;
}

}  // namespace

void FindRoute::Write(Connection& connection, Connection::Done done) const {
  connection.Request(wire::RequestCode::kRoute, std::array{wire::Field{"topic", topic}}, {},
                     std::move(done));
}

Result<Route> FindRoute::Read(const wire::Frame& reply) {
  SETTLE_TRY(ExpectSuccess(reply.header));
  // In a route, servers quote the numeric keys for the version that we claim.
  return ParseRoute(reply.body, ToRoute);
}

void FindBrokers::Write(Connection& connection, Connection::Done done) {
  connection.Request(wire::RequestCode::kClusterInfo, {}, {}, std::move(done));
}

Result<Route> FindBrokers::Read(const wire::Frame& reply) {
  SETTLE_TRY(ExpectSuccess(reply.header));
  return ParseRoute(QuoteNumericKeys(reply.body), ToBrokers);
}

}  // namespace settle::sdk
