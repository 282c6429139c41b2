#include "node/progress.h"
#include "remoting/handlers.h"
#include "remoting/reports.h"

namespace settle::remoting {
namespace {

// Over the last ten seconds, minute and ten minutes.
std::string RatesText(const std::function<node::Meter::Flow(node::Meter::Seconds)>& flow) {
  return fmt::format("{:.2f} {:.2f} {:.2f}", flow(10s).rate(), flow(1min).rate(),
                     flow(10min).rate());
}

void AddTraffic(Json& table, const node::Traffic& traffic) {
  const auto add_totals = [&table](const std::string& prefix, const node::Traffic::Totals& totals) {
    table.Set(prefix + "TodayNow", std::to_string(totals.now.messages));
    table.Set(prefix + "TodayMorning", std::to_string(totals.before_today));
    table.Set(prefix + "YesterdayMorning", std::to_string(totals.before_yesterday));
  };
  add_totals("msgPutTotal", traffic.total_in());
  add_totals("msgGetTotal", traffic.total_out());

  const auto [messages, bytes] = traffic.total_in().now;
  table.Set("putMessageTimesTotal", std::to_string(messages));
  table.Set("putMessageSizeTotal", std::to_string(bytes));
  table.Set("putMessageAverageSize", std::to_string(bytes / std::max<uint64_t>(messages, 1)));

  const std::string out = RatesText([&traffic](auto window) { return traffic.Out(window); });
  table.Set("putTps", RatesText([&traffic](auto window) { return traffic.In(window); }));
  table.Set("getTotalTps", RatesText([&traffic](auto window) { return traffic.Reads(window); }));
  table.Set("getTransferredTps", out);
  table.Set("getTransferedTps", out);  // As 4.x spells it.
}

void AddTimers(Json& table, const node::Node& node) {
  table.Set("timerCongestNum", std::to_string(node.ledger.state().timer_count));
  table.Set("timerReadBehind", std::to_string(node.timers.Overdue() / 1s));
  table.Set("timerOffsetBehind", "0");  // A timer is set in the record that stores its message.
  table.Set("timerEnqueueTps", fmt::format("{:.2f}", node.traffic.TimersSet(10s).rate()));
  table.Set("timerDequeueTps", fmt::format("{:.2f}", node.traffic.TimersEnded(10s).rate()));
}

Result<Json> BrokerStatusJson(const node::Node& node, std::optional<WallTime> oldest) {
  SETTLE_ASSIGN(const DiskSpace space, node.disk.Space());
  const std::string disk_used =
      fmt::format("{:.4f}", 1 - static_cast<double>(space.free_bytes) /
                                    static_cast<double>(std::max<uint64_t>(space.total_bytes, 1)));
  const int64_t seconds = node.traffic.uptime().count();
  const broker::State& state = node.ledger.state();
  Json table = Json::Object(
      {{"bootTimestamp", std::to_string(ToMillis(node.traffic.started_at()))},
       {"brokerActive", "true"},
       {"brokerVersion", std::to_string(wire::kVersion)},
       {"brokerVersionDesc", wire::kVersionName},
       {"commitLogDirCapacity", fmt::format("Total : {} MiB, Free : {} MiB.",
                                            space.total_bytes / kMiB, space.free_bytes / kMiB)},
       {"commitLogDiskRatio", disk_used},
       {"consumeQueueDiskRatio", disk_used},
       {"parkedEntries", std::to_string(state.parked_count)},
       {"runtime", fmt::format("[ {} days, {} hours, {} minutes, {} seconds ]", seconds / 86'400,
                               seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)}});
  if (oldest) table.Set("earliestMessageTimeStamp", std::to_string(ToMillis(*oldest)));
  // Requests are served as they are read, so none waits in a pool's queue or for such a lock.
  for (const std::string pool : {"send", "pull", "ack"}) {
    table.Set(pool + "ThreadPoolQueueSize", "0");
    table.Set(pool + "ThreadPoolQueueHeadWaitTimeMills", "0");
  }
  table.Set("pageCacheLockTimeMills", "0");
  AddTraffic(table, node.traffic);
  AddTimers(table, node);
  return Json::Object({{"table", table}});
}

}  // namespace

Status HandleBrokerStatus(Call& call) {
  return ReportInTurn(call, 0, [](node::Node& node, const OnReport& done) {
    const node::MessagePlace oldest =
        node::OldestMessage(node.ledger).value_or(node::MessagePlace());
    node::FindStoreTimes(node.ledger, {oldest}, [&node, done](const auto& times) {
      done(times ? BrokerStatusJson(node, times->front()) : Fail(times.error()));
    });
  });
}

}  // namespace settle::remoting
