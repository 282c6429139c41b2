#include "node/progress.h"
#include "node/topic_list.h"
#include "remoting/handlers.h"
#include "remoting/reports.h"

namespace settle::remoting {
namespace {

void MakeTopicStatus(node::Node& node, const std::string& name, const OnReport& done) {
  node::Ledger& ledger = node.ledger;
  const auto config = node::ListedConfig(ledger.state(), ledger.rules(), name);
  if (!config) return done(Fail(config.error()));
  const broker::Topic* topic = ledger.state().topics.Find(name);
  // One that is listed but not stored has empty queues.
  const auto ranges = topic != nullptr ? node::RangesOf(ledger, *topic)
                                       : std::vector<store::QueueRange>(config->read_queues);
  const double rate = topic != nullptr ? node.traffic.In(1min, topic->id).rate() : 0;
  std::vector<node::MessagePlace> newest;
  newest.reserve(ranges.size());
  for (const store::QueueRange& range : ranges) newest.push_back({range.queue, range.end - 1});

  node::FindStoreTimes(ledger, newest, [&ledger, name, ranges, rate, done](const auto& times) {
    if (!times) return done(Fail(times.error()));
    Json table = Json::Object();
    for (int number = 0; number < std::ssize(ranges); ++number) {
      table.Set(
          QueueJson(ledger.rules().broker, name, number),
          Json::Object({{"lastUpdateTimestamp", ToMillis((*times)[number].value_or(WallTime()))},
                        {"maxOffset", ranges[number].end},
                        {"minOffset", ranges[number].begin}}));
    }
    done(Json::Object({{"offsetTable", table}, {"topicPutTps", rate}}));
  });
}

}  // namespace

Status HandleTopicStatus(Call& call) {
  const std::string topic(call.fields.Text("topic"));
  SETTLE_TRY(call.fields.status());
  return ReportInTurn(call, topic.size(), [topic](node::Node& node, const OnReport& done) {
    MakeTopicStatus(node, topic, done);
  });
}

}  // namespace settle::remoting
