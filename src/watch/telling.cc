#include "watch/telling.h"

#include <boost/json/serialize.hpp>

#include "base/times.h"
#include "base/utf8.h"
#include "broker/sending.h"
#include "wire/properties.h"

namespace settle::watch {
namespace {

std::string NewsBody(const broker::Decision& decision, const Alarm& alarm, bool raised) {
  const std::string& server = decision.rules.broker;
  boost::json::object body = AlarmJson(alarm);
  body["state"] = raised ? "raised" : "cleared";
  body["at"] = TimeText(decision.now);
  body["broker"] = server;
  // Chat services' webhooks show this member.
  body["text"] = raised ? fmt::format("Settle {}, {}: {} {}", server, SeverityOf(alarm),
                                      alarm.detail, alarm.cure)
                        : fmt::format("Settle {}: alarm {} has cleared.", server, IdOf(alarm));
  // A detail may quote what a database said.
  return ValidUtf8(boost::json::serialize(body));
}

Status SendNews(broker::Decision decision, const Alarm& alarm, bool raised) {
  namespace property = wire::property;
  std::string properties;
  wire::AppendProperty(properties, property::kTag, alarm.kind);
  wire::AppendProperty(properties, property::kOrderingKey, IdOf(alarm));
  wire::AppendProperty(properties, property::kContentType, "application/json");
  wire::AppendProperty(properties, "severity", SeverityOf(alarm));
  const std::string body = NewsBody(decision, alarm, raised);
  const wire::BatchEntry entry{.body = body, .properties = properties};

  decision.headroom = Headroom::kEnough;
  SETTLE_TRY(broker::Send(
      decision, {.topic = broker::kAlarmTopic, .born_at = decision.now, .messages = {&entry, 1}}));
  return {};
}

Status TellWhatIsNew(const broker::Decision& decision, const std::map<std::string, Alarm>& raised) {
  const std::map<std::string, Alarm>& told = decision.state.told_alarms;
  // A topic that is made again has to be told everything.
  const bool has_topic = decision.state.topics.Find(broker::kAlarmTopic) != nullptr;
  for (auto next = told.begin(); next != told.end();) {
    const auto& [id, alarm] = *next++;
    if (has_topic && raised.contains(id)) continue;
    if (has_topic) SETTLE_TRY(SendNews(decision, alarm, /*raised=*/false));
    decision.journal.Record(broker::AlarmTold{id});
  }
  if (!has_topic) return {};
  for (const auto& [id, alarm] : raised) {
    const Alarm* known = FindIn(told, id);
    if (known != nullptr && known->critical == alarm.critical) continue;
    SETTLE_TRY(SendNews(decision, alarm, /*raised=*/true));
    decision.journal.Record(broker::AlarmTold{id, alarm});
  }
  return {};
}

}  // namespace

std::string_view SeverityOf(const Alarm& alarm) { return alarm.critical ? "critical" : "warning"; }

boost::json::object AlarmJson(const Alarm& alarm) {
  boost::json::object shown{{"id", IdOf(alarm)},
                            {"kind", alarm.kind},
                            {"severity", SeverityOf(alarm)},
                            {"since", TimeText(alarm.since)},
                            {"detail", alarm.detail},
                            {"cure", alarm.cure}};
  if (!alarm.group.empty()) shown["group"] = alarm.group;
  if (!alarm.topic.empty()) shown["topic"] = alarm.topic;
  if (!alarm.outbox.empty()) shown["outbox"] = alarm.outbox;
  return shown;
}

void TellOfAlarms(node::Ledger& ledger, const Alarms& alarms) {
  std::ignore = ledger.Decide([&alarms](const broker::Decision& decision) {
    return TellWhatIsNew(decision, alarms.raised());
  });
}

}  // namespace settle::watch
