#include <iostream>

#include "cli/api_commands.h"
#include "cli/commands.h"
#include "cli/printing.h"

namespace settle::cli {
namespace {

namespace json = boost::json;

// As monitoring plugins give them.
enum class Health : uint8_t { kFine, kNeedsAttention, kCritical, kUnknown };

struct Concern {
  Health health{};
  std::string text;
};

std::vector<Concern> ConcernsIn(const json::value& status) {
  std::vector<Concern> concerns;
  if (Member(Member(status, "disk"), "accepts_sends") != true) {
    concerns.push_back({Health::kCritical, "The disk is full, so sends are refused."});
  }
  const json::array& stuck = MemberList(status, "stuck_groups");
  for (const json::value& group : stuck) {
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
  if (MemberNumber(status, "parked") > 0) {
    concerns.push_back({Health::kNeedsAttention,
                        fmt::format("{} parked: settle parked list",
                                    MemberCount(status, "parked", "entry is", "entries are"))});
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

}  // namespace

Command StatusCommand(Remote& remote) {
  const auto health = std::make_shared<Health>();
  Command command =
      ReportCommand({"status", "Sum up the server, and say what needs attention",
                     "  settle status\n  settle status --json | jq .lag", "/v1/status"},
                    [&remote, health](const Invocation& given) -> Status {
                      SETTLE_ASSIGN(const json::value status, remote.Get(given.path));
                      const std::vector<Concern> concerns = ConcernsIn(status);
                      for (const Concern& concern : concerns)
                        *health = std::max(*health, concern.health);
                      given.Print(status, [&] { return StatusText(status, concerns); });
                      return {};
                    });
  command.footer.insert(
      0,
      "The exit status is 0 if all is well, 1 if something needs attention, 2 if it "
      "is critical,\nand 3 if the server gives no answer.\n\n");
  command.run_for_status = [health, run = command.run]() -> Result<int> {
    const Status answered = run();
    if (!answered) std::cerr << "settle: " << ForTerminal(answered.error().message) << '\n';
    return static_cast<int>(answered ? *health : Health::kUnknown);
  };
  return remote.WithServerOption(std::move(command));
}

}  // namespace settle::cli
