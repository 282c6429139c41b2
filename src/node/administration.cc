#include "node/administration.h"

#include <fmt/format.h>

#include <map>
#include <string>
#include <vector>

#include "base/counted.h"
#include "base/text.h"
#include "broker/groups.h"
#include "broker/topics.h"
#include "node/diagnosis.h"
#include "node/progress.h"

namespace settle::node {
namespace {

// As an audit row shows them, by name.
using ShownSettings = std::map<std::string, std::string>;

ShownSettings WithAttributes(ShownSettings settings, const broker::Attributes& attributes) {
  for (const auto& [name, value] : attributes) settings["attribute " + name] = Quoted(value);
  return settings;
}

ShownSettings SettingsOf(const broker::TopicConfig& config) {
  return WithAttributes({{"read_queues", fmt::to_string(config.read_queues)},
                         {"write_queues", fmt::to_string(config.write_queues)},
                         {"readable", fmt::to_string(config.readable)},
                         {"writable", fmt::to_string(config.writable)},
                         {"ordered", fmt::to_string(config.ordered)}},
                        config.attributes);
}

ShownSettings SettingsOf(const broker::GroupConfig& config) {
  std::vector<int64_t> waits;
  waits.reserve(config.retry_schedule.size());
  for (const Duration wait : config.retry_schedule) waits.push_back(wait.count());
  return WithAttributes({{"enabled", fmt::to_string(config.enabled)},
                         {"may_broadcast", fmt::to_string(config.may_broadcast)},
                         {"orderly", fmt::to_string(config.orderly)},
                         {"max_retries", fmt::to_string(config.max_retries)},
                         {"retry_schedule_ms", fmt::format("[{}]", fmt::join(waits, ","))}},
                        config.attributes);
}

// Those that differ, as "name: old -> new".
std::string DifferenceText(ShownSettings before, ShownSettings after) {
  for (const auto& setting : before) after.try_emplace(setting.first, "none");
  std::vector<std::string> changes;
  for (const auto& [name, value] : after) {
    const std::string& old = before.try_emplace(name, "none").first->second;
    if (old != value) changes.push_back(fmt::format("{}: {} -> {}", name, old, value));
  }
  return fmt::to_string(fmt::join(changes, "; "));
}

template <typename Entry, typename Config>
Result<const Entry*> SaveAudited(Ledger& ledger, const Entry* existing, const Config& config,
                                 Result<const Entry*> (*save)(const broker::Decision&,
                                                              const Config&),
                                 broker::Action action, const broker::Signature& by) {
  const std::string changes =
      existing != nullptr ? DifferenceText(SettingsOf(existing->config), SettingsOf(config)) : "";
  return ledger.Decide([&](const broker::Decision& decision) {
    Result<const Entry*> saved = save(decision, config);
    if (saved && !changes.empty()) broker::Audit(decision, by, action, config.name, changes);
    return saved;
  });
}

}  // namespace

Result<const broker::Topic*> SaveTopic(Node& node, const broker::TopicConfig& config,
                                       const broker::Signature& by) {
  return SaveAudited(node.ledger, node.ledger.state().topics.Find(config.name), config,
                     broker::SaveTopic, broker::Action::kChangeTopic, by);
}

Status DeleteTopic(Node& node, std::string_view name, const broker::Signature& by) {
  return node.ledger.Decide([&](const broker::Decision& decision) -> Status {
    const broker::Topic* topic = decision.state.topics.Find(name);
    const std::string lost = topic != nullptr ? Counted(HoldingOf(*topic).messages, "message") : "";
    SETTLE_TRY(broker::DeleteTopic(decision, name, node.sessions.OnlineTest()));
    if (!lost.empty()) Audit(decision, by, broker::Action::kDeleteTopic, std::string(name), lost);
    return {};
  });
}

Result<const broker::Group*> SaveGroup(Node& node, const broker::GroupConfig& config,
                                       const broker::Signature& by) {
  return SaveAudited(node.ledger, node.ledger.state().groups.Find(config.name), config,
                     broker::SaveGroup, broker::Action::kChangeGroup, by);
}

Status DeleteGroup(Node& node, std::string_view name, const broker::Signature& by) {
  return node.ledger.Decide([&](const broker::Decision& decision) -> Status {
    const broker::Group* group = decision.state.groups.Find(name);
    const std::string lost =
        group != nullptr ? Counted(SummaryOf(node, *group).lag, "unread message") : "";
    SETTLE_TRY(broker::DeleteGroup(decision, name));
    if (!lost.empty()) Audit(decision, by, broker::Action::kDeleteGroup, std::string(name), lost);
    return {};
  });
}

}  // namespace settle::node
