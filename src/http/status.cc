#include "base/times.h"
#include "broker/names.h"
#include "http/alarms.h"
#include "http/catalogs.h"
#include "http/group_json.h"
#include "http/handlers.h"
#include "node/progress.h"

namespace settle::http {
namespace {

void AddTopicTotals(json::object& shown, const broker::State& state) {
  size_t topics = 0;
  size_t queues = 0;
  node::Holding all;
  for (const broker::Topic& topic : state.topics.all()) {
    const node::Holding holding = node::HoldingOf(topic);
    all = {all.messages + holding.messages, all.bytes + holding.bytes};
    const std::string& name = topic.config.name;
    if (broker::IsLeaseRetryTopic(name) || broker::OwnerOfTopic(name)) continue;
    ++topics;
    queues += topic.config.read_queues;
  }
  shown.insert(
      {{"topics", topics}, {"queues", queues}, {"messages", all.messages}, {"bytes", all.bytes}});
}

void AddGroupTotals(json::object& shown, const node::Node& node) {
  constexpr size_t kMostShown = 20;
  size_t groups = 0;
  size_t callbacks = 0;
  int64_t lag = 0;
  std::vector<std::pair<const broker::Group*, node::GroupSummary>> stuck;
  for (const broker::Group& group : node.ledger.state().groups.all()) {
    if (broker::IsToolGroup(group.config.name)) continue;
    ++groups;
    if (group.callback) ++callbacks;
    const node::GroupSummary summary = node::SummaryOf(node, group);
    lag += summary.lag;
    if (summary.trouble) stuck.emplace_back(&group, summary);
  }
  std::ranges::stable_sort(stuck, std::greater(), [](const auto& each) { return each.second.lag; });
  json::array rows;
  for (const auto& [group, summary] : stuck | std::views::take(kMostShown)) {
    rows.push_back(GroupRow(node, *group, summary));
  }
  shown.insert({{"groups", groups},
                {"callbacks", callbacks},
                {"lag", lag},
                {"stuck_group_count", stuck.size()}});
  shown["stuck_groups"] = std::move(rows);
}

json::array FailingOutboxes(const node::Sources& sources) {
  json::array failing;
  for (const auto& [name, status] : sources.statuses()) {
    if (!status.error.empty()) failing.push_back({{"name", name}, {"error", status.error}});
  }
  return failing;
}

}  // namespace

// It does not wait at the gate, so that it answers while the disk is full or stalled.
Status HandleShowStatus(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  node::Node& node = call.node();
  const broker::State& state = node.ledger.state();
  SETTLE_ASSIGN(const DiskSpace space, node.disk.Space());
  json::object shown{{"version", SETTLE_VERSION},
                     {"cluster", node.ledger.rules().cluster},
                     {"broker", node.ledger.rules().broker},
                     {"now", TimeText(node.ledger.clock().Wall())},
                     {"started_at", TimeText(node.traffic.started_at())},
                     {"uptime_ms", Duration(node.traffic.uptime()).count()},
                     {"in_per_second", PerSecond(node.traffic.In(kRateWindow))},
                     {"out_per_second", PerSecond(node.traffic.Out(kRateWindow))},
                     {"timers", state.timer_count},
                     {"parked", state.parked_count},
                     {"locks", state.locks.size()}};
  shown["disk"] = {{"total_bytes", space.total_bytes},
                   {"free_bytes", space.free_bytes},
                   {"accepts_sends", node.ledger.store().headroom() == Headroom::kEnough}};
  AddTopicTotals(shown, state);
  AddGroupTotals(shown, node);
  shown["failing_outboxes"] = FailingOutboxes(node.sources);
  json::array alarms = AlarmsJson(call.connection().service().watcher.alarms);
  shown["alarm_count"] = alarms.size();
  shown["alarms"] = std::move(alarms);
  call.Send({.body = ToText(shown)}, Timing::kAtOnce);
  return {};
}

}  // namespace settle::http
