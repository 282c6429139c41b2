#include "node/progress.h"

#include "broker/names.h"
#include "node/topic_list.h"
#include "remoting/handlers.h"
#include "remoting/reports.h"

namespace settle::remoting {
namespace {

// A frame has room for few more.
constexpr size_t kMostProgressRows = 100'000;

struct ProgressRow {
  std::string topic;
  node::QueueProgress progress;
};

// One group's "ConsumeStats".
struct ProgressTable {
  std::string group;
  std::vector<ProgressRow> rows;
  double rate = 0;
};

// Tools look up the route of every topic that they are shown, and subtract offsets to get the lag.
// So leased messages that have come back are shown as more at the end of the group's retry topic.
void ShowAsRetries(ProgressTable& table, const node::QueueProgress& returned) {
  if (returned.lag == 0) return;
  const std::string topic = broker::RetryTopicOf(table.group);
  auto row = std::ranges::find(table.rows, topic, &ProgressRow::topic);
  if (row == table.rows.end()) row = table.rows.insert(row, {topic});
  row->progress.range.end += returned.lag;
  row->progress.handed_out += returned.lag - (returned.range.end - returned.handed_out);
}

// Null stands for all the topics that the group reads.
ProgressTable TableOf(const node::Node& node, const broker::Group& group,
                      const std::set<const broker::Topic*>& topics) {
  ProgressTable table{group.config.name};
  std::vector<node::QueueProgress> returned;
  for (const broker::Topic* topic : topics) {
    for (const auto& queue :
         node::ProgressOf(node.ledger, node.offsets, node.traffic, group, topic)) {
      const QueueId id = queue.range.queue;
      const std::string& name = node.ledger.state().topics.At(id.topic).config.name;
      if (broker::IsLeaseRetryTopic(name)) {
        returned.push_back(queue);
      } else {
        table.rows.push_back({name, queue});
        if (id.number == 0) table.rate += node.traffic.Out(1min, group.id, id.topic).rate();
      }
    }
  }
  for (const node::QueueProgress& queue : returned) ShowAsRetries(table, queue);
  return table;
}

// Takes, from the front of `times`, when each row's last consumed message was stored.
Json ProgressJson(std::string_view broker, const ProgressTable& table,
                  std::span<const std::optional<WallTime>>& times) {
  Json offsets = Json::Object();
  for (const auto& [topic, progress] : table.rows) {
    offsets.Set(QueueJson(broker, topic, progress.range.queue.number),
                Json::Object({{"brokerOffset", progress.range.end},
                              {"consumerOffset", progress.offset},
                              {"lastTimestamp", ToMillis(times.front().value_or(WallTime()))},
                              {"pullOffset", progress.handed_out}}));
    times = times.subspan(1);
  }
  return Json::Object({{"consumeTps", table.rate}, {"offsetTable", offsets}});
}

// Gives `wrap` the JSON of each table.
void FinishTables(node::Ledger& ledger, std::vector<ProgressTable> tables,
                  std::function<Json(const std::vector<Json>&)> wrap, const OnReport& done) {
  std::vector<node::MessagePlace> consumed;
  for (const ProgressTable& table : tables) {
    for (const ProgressRow& row : table.rows) {
      consumed.push_back({row.progress.range.queue, row.progress.offset - 1});
    }
  }
  node::FindStoreTimes(
      ledger, std::move(consumed),
      [&ledger, tables = std::move(tables), wrap = std::move(wrap), done](const auto& times) {
        if (!times) return done(Fail(times.error()));
        std::span<const std::optional<WallTime>> left = *times;
        std::vector<Json> each;
        each.reserve(tables.size());
        for (const auto& table : tables)
          each.push_back(ProgressJson(ledger.rules().broker, table, left));
        done(wrap(each));
      });
}

Error TooManyRows() {
  return {Code::kInvalid,
          fmt::format("that is over {} queues: ask for one group or topic", kMostProgressRows)};
}

void MakeGroupProgress(node::Node& node, const std::string& name, std::string_view topic_list,
                       const OnReport& done) {
  const broker::State& state = node.ledger.state();
  std::set<const broker::Topic*> topics;
  if (topic_list.empty()) topics.insert(nullptr);
  while (!topic_list.empty()) {
    if (const auto* topic = node::FindListed(state, TakeUntil(topic_list, ";")))
      topics.insert(topic);
  }
  // Tools take an empty table to mean that the group has not started.
  const broker::Group* group = state.groups.Find(name);
  std::vector<ProgressTable> tables(1);
  if (group != nullptr) tables[0] = TableOf(node, *group, topics);
  if (tables[0].rows.size() > kMostProgressRows) return done(Fail(TooManyRows()));
  FinishTables(node.ledger, std::move(tables), [](const auto& each) { return each.front(); }, done);
}

void MakeAllProgress(node::Node& node, bool only_ordered, const std::string& address,
                     const OnReport& done) {
  const broker::State& state = node.ledger.state();
  std::vector<ProgressTable> tables;
  std::vector<std::string> groups;
  size_t rows = 0;
  int64_t lag = 0;
  int64_t in_flight = 0;
  for (const broker::Group& group : state.groups.all()) {
    ProgressTable table = TableOf(node, group, {nullptr});
    std::erase_if(table.rows, [&](const ProgressRow& row) {
      const broker::Topic* topic = state.topics.Find(row.topic);
      return only_ordered && (topic == nullptr || !topic->config.ordered);
    });
    rows += table.rows.size();
    if (rows > kMostProgressRows) return done(Fail(TooManyRows()));
    for (const ProgressRow& row : table.rows) {
      lag += row.progress.range.end - row.progress.offset;
      in_flight += row.progress.handed_out - row.progress.offset;
    }
    groups.push_back(table.group);
    tables.push_back(std::move(table));
  }
  auto wrap = [groups = std::move(groups), address, lag, in_flight](const std::vector<Json>& each) {
    Json list = Json::Array();
    for (size_t i = 0; i < each.size(); ++i) {
      list.Add(Json::Object({{groups[i], Json::Array({each[i]})}}));
    }
    return Json::Object({{"brokerAddr", address},
                         {"consumeStatsList", list},
                         {"totalDiff", lag},
                         {"totalInflightDiff", in_flight}});
  };
  FinishTables(node.ledger, std::move(tables), std::move(wrap), done);
}

}  // namespace

Status HandleGroupProgress(Call& call) {
  const std::string group(call.fields.Text("consumerGroup"));
  std::string topics(call.fields.OptionalText("topicList"));
  if (topics.empty()) topics = call.fields.OptionalText("topic");
  SETTLE_TRY(call.fields.status());
  return ReportInTurn(call, group.size() + topics.size(),
                      [group, topics](node::Node& node, const OnReport& done) {
                        MakeGroupProgress(node, group, topics, done);
                      });
}

Status HandleAllProgress(Call& call) {
  const bool only_ordered = call.fields.Flag("isOrder", false);
  SETTLE_TRY(call.fields.status());
  const std::string address = call.connection().broker_address();
  return ReportInTurn(call, 0, [only_ordered, address](node::Node& node, const OnReport& done) {
    MakeAllProgress(node, only_ordered, address, done);
  });
}

}  // namespace settle::remoting
