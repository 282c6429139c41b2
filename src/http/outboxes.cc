#include "broker/retention.h"
#include "http/handlers.h"

namespace settle::http {

Status HandleListOutboxes(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  json::array sources;
  for (const auto& [name, status] : call.node().sources.statuses()) {
    json::object shown{{"name", name},
                       {"database", status.database},
                       {"connected", status.connected},
                       {"sent", status.sent},
                       {"parked", status.parked}};
    if (status.oldest_pending) shown["oldest_pending_ms"] = status.oldest_pending->count();
    SetIfAny(shown, "error", status.error);
    sources.push_back(std::move(shown));
  }
  json::array topics;
  for (const broker::Topic* topic : broker::TopicsAwaitingGroup(call.node().ledger.state())) {
    topics.emplace_back(topic->config.name);
  }
  json::object body;
  body["sources"] = std::move(sources);
  body["topics_without_group"] = std::move(topics);
  call.Reply(body);
  return {};
}

}  // namespace settle::http
