#include "cli/commands.h"
#include "cli/health.h"

namespace settle::cli {
namespace {

std::string AlarmsText(const boost::json::array& alarms) {
  if (alarms.empty()) return "No alarm is raised.\n";
  std::string text;
  for (const boost::json::value& alarm : alarms) {
    const auto shown = [&alarm](std::string_view name) {
      return ForTerminal(MemberText(alarm, name));
    };
    text += fmt::format("{}{}: {} since {}{}\n  {}\n  {}\n", text.empty() ? "" : "\n", shown("id"),
                        shown("severity"), shown("since"),
                        HealthOf(alarm) == Health::kFine ? ", and clearing" : "", shown("detail"),
                        shown("cure"));
  }
  return text;
}

Health ReportAlarms(const Invocation& given, const boost::json::value& reply) {
  const boost::json::array& alarms = MemberList(reply, "alarms");
  given.Print(Member(reply, "alarms"), [&alarms] { return AlarmsText(alarms); });
  Health health{};
  for (const boost::json::value& alarm : alarms) health = std::max(health, HealthOf(alarm));
  return health;
}

}  // namespace

Command AlarmsCommand(Remote& remote) {
  return HealthCommand(remote,
                       {"alarms", "List the alarms that are raised, each with what to do",
                        R"(  settle alarms
  settle callback add pager --topic SETTLE_ALARMS --url https://pager.example.com/hook)",
                        "/v1/alarms"},
                       ReportAlarms);
}

}  // namespace settle::cli
