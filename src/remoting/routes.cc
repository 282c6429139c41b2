#include "node/routes.h"

#include <boost/json.hpp>

#include "broker/names.h"
#include "remoting/handlers.h"
#include "remoting/permissions.h"

// These bodies are not always JSON: old clients need integer keys bare. The Go client also splits
// them by hand, so they have no spaces.
namespace settle::remoting {
namespace {

std::string JsonText(std::string_view text) { return boost::json::serialize(text); }

std::string BrokerData(Call& call, bool quote_keys) {
  const broker::Rules& rules = call.node().ledger.rules();
  Connection& connection = call.connection();
  return fmt::format(R"({{"brokerAddrs":{{{}:{}}},"brokerName":{},"cluster":{}}})",
                     quote_keys ? R"("0")" : "0",
                     JsonText(connection.service().endpoint.Text(connection.local())),
                     JsonText(rules.broker), JsonText(rules.cluster));
}

}  // namespace

Status HandleRoute(Call& call) {
  constexpr int32_t kFirstVersionForStandardJson = 401;
  const std::string_view topic = call.fields.Text("topic");
  const bool standard_json = call.fields.Flag("acceptStandardJsonOnly", false) ||
                             call.header.version >= kFirstVersionForStandardJson;
  SETTLE_TRY(call.fields.status());
  const node::Ledger& ledger = call.node().ledger;
  SETTLE_ASSIGN(const auto config, node::RouteOf(ledger.state(), ledger.rules(), topic));

  const boost::json::object queues{
      {"brokerName", ledger.rules().broker},
      {"perm", PermOf(config) | (topic == broker::kTemplateTopic ? kPermInherit : 0)},
      {"readQueueNums", config.read_queues},
      {"topicSysFlag", 0},
      {"writeQueueNums", config.write_queues}};
  call.Reply({}, fmt::format(R"({{"brokerDatas":[{}],"filterServerTable":{{}},"queueDatas":[{}]}})",
                             BrokerData(call, standard_json), serialize(queues)));
  return {};
}

Status HandleClusterInfo(Call& call) {
  const broker::Rules& rules = call.node().ledger.rules();
  call.Reply({},
             fmt::format(R"({{"brokerAddrTable":{{{0}:{1}}},"clusterAddrTable":{{{2}:[{0}]}}}})",
                         JsonText(rules.broker), BrokerData(call, /*quote_keys=*/false),
                         JsonText(rules.cluster)));
  return {};
}

}  // namespace settle::remoting
