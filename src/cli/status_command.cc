#include <set>

#include "cli/commands.h"
#include "cli/health.h"

namespace settle::cli {
namespace {

namespace json = boost::json;

struct Concern {
  Health health{};
  std::string text;
};

// The alarms, and then what is wrong but has yet to raise one.
std::vector<Concern> ConcernsIn(const json::value& status) {
  std::vector<Concern> concerns;
  std::set<std::string> told_groups;
  std::set<std::string> told_outboxes;
  for (const json::value& alarm : MemberList(status, "alarms")) {
    const Health health = HealthOf(alarm);
    if (health == Health::kFine) continue;
    concerns.push_back({health, MemberText(alarm, "detail") + ' ' + MemberText(alarm, "cure")});
    told_groups.insert(MemberText(alarm, "group"));
    told_outboxes.insert(MemberText(alarm, "outbox"));
  }
  for (const json::value& outbox : MemberList(status, "failing_outboxes")) {
    if (told_outboxes.contains(MemberText(outbox, "name"))) continue;
    concerns.push_back({Health::kNeedsAttention,
                        fmt::format("Outbox '{}' is failing: {}", MemberText(outbox, "name"),
                                    MemberText(outbox, "error"))});
  }
  const json::array& stuck = MemberList(status, "stuck_groups");
  for (const json::value& group : stuck) {
    if (told_groups.contains(MemberText(group, "name"))) continue;
    concerns.push_back(
        {Health::kNeedsAttention,
         fmt::format("Group '{0}' is stuck ({1}), {2} behind: settle group diagnose '{0}'",
                     MemberText(group, "name"), MemberText(group, "state"),
                     MemberCount(group, "lag", "message"))});
  }
  if (MemberNumber(status, "stuck_group_count") > static_cast<double>(stuck.size())) {
    concerns.push_back(
        {Health::kNeedsAttention, fmt::format("{} groups are stuck in all: settle group list",
                                              MemberText(status, "stuck_group_count"))});
  }
  return concerns;
}

std::string StatusText(const json::value& status, const std::vector<Concern>& concerns) {
  const auto text = [&status](std::string_view name) { return ShownText(status, name); };
  const json::value& disk = Member(status, "disk");
  std::string shown = DetailsText(json::object{
      {"server", fmt::format("Settle {}, {} of {}, up {}", text("version"), text("broker"),
                             text("cluster"), text("uptime_ms"))},
      {"topics", fmt::format("{}, with {} in {}", text("topics"),
                             MemberCount(status, "messages", "message"), text("bytes"))},
      {"groups",
       fmt::format("{}, {} behind", text("groups"), MemberCount(status, "lag", "message"))},
      {"traffic",
       fmt::format("{} in and {} out a second", text("in_per_second"), text("out_per_second"))},
      {"waiting", fmt::format("{}, {} parked, {}", MemberCount(status, "timers", "timer"),
                              text("parked"), MemberCount(status, "locks", "lock"))},
      {"disk", fmt::format("{} free of {}", ShownText(disk, "free_bytes"),
                           ShownText(disk, "total_bytes"))}});
  shown += concerns.empty() ? "\nNothing needs attention.\n" : "\nNeeds attention:\n";
  for (const Concern& concern : concerns) shown += "  " + ForTerminal(concern.text) + '\n';
  return shown;
}

Health ReportStatus(const Invocation& given, const json::value& status) {
  const std::vector<Concern> concerns = ConcernsIn(status);
  given.Print(status, [&] { return StatusText(status, concerns); });
  return concerns.empty() ? Health::kFine : std::ranges::max(concerns, {}, &Concern::health).health;
}

}  // namespace

Command StatusCommand(Remote& remote) {
  return HealthCommand(remote,
                       {"status", "Sum up the server, and say what needs attention",
                        "  settle status\n  settle status --json | jq .lag", "/v1/status"},
                       ReportStatus);
}

}  // namespace settle::cli
