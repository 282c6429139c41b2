#include "api_client/client.h"
#include "cli/catalog_commands.h"
#include "cli/commands.h"
#include "cli/confirming.h"
#include "cli/options.h"

namespace settle::cli {
namespace {

namespace json = boost::json;

std::vector<Option> GroupOptions(const Members& body) {
  return {
      SwitchMember("--enabled", "With =false, refuse its reads", body, "enabled"),
      SwitchMember("--may-broadcast", "With =false, refuse broadcast members", body,
                   "may_broadcast"),
      NumberMember("--max-retries", "Park a message after this many retries", body, "max_retries"),
      AttributeOption("--retry", "SCHEDULE", "The wait before each retry, such as 1s,30s,10m", body,
                      "retry.schedule")};
}

// The command that makes a finding's request. Names have nothing that a shell reads but '|'.
std::string CureCommand(const std::string& group, const json::value& finding) {
  const auto word = [](const std::string& name) {
    return name.find('|') == std::string::npos ? name : "'" + name + "'";
  };
  const std::string kind = MemberText(finding, "kind");
  const json::value& body = Member(Member(finding, "action"), "body");
  if (kind == "disabled") return fmt::format("settle group update {} --enabled", word(group));
  if (kind == "callback_paused") return "settle callback resume " + word(group);
  if (kind == "callback_failing") return "settle callback attempts " + word(group);
  if (kind == "unreadable") return "settle topic update TOPIC --readable";
  if (kind != "blocked") return {};
  return fmt::format("settle group park {} --topic {} --queue {} --offset {}", word(group),
                     word(MemberText(body, "topic")), MemberText(body, "queue"),
                     MemberText(body, "offset"));
}

std::string FindingsText(const std::string& group, const json::array& findings) {
  if (findings.empty())
    return fmt::format("Nothing is holding up group '{}'.\n", ForTerminal(group));
  std::string text;
  for (const json::value& finding : findings) {
    json::object lines;
    if (const json::value& message = Member(finding, "message"); message.is_object()) {
      lines["message"] =
          fmt::format("{} (@{})", MemberText(message, "id"), MemberText(message, "position"));
      if (!MemberList(message, "keys").empty()) lines["keys"] = Member(message, "keys");
    }
    lines["cure"] = Member(finding, "cure");
    if (const std::string command = CureCommand(group, finding); !command.empty())
      lines["run"] = command;
    text += fmt::format("{}{}\n{}", text.empty() ? "" : "\n",
                        ForTerminal(MemberText(finding, "detail")), DetailsText(lines, 2));
  }
  return text;
}

Command DiagnoseCommand(const Remote& remote) {
  ApiCommand spec = OnNamed("group", "diagnose",
                            "Say why it is stuck, and what to do; the exit status is 1 if it is",
                            "  settle group diagnose billing", "/diagnosis");
  spec.query = std::make_shared<json::object>();
  const auto stuck = std::make_shared<bool>();
  Command command = ReportCommand(spec, [&remote, stuck](const Invocation& given) -> Status {
    SETTLE_ASSIGN(const json::value reply, remote.Get(given.path));
    const json::array& findings = MemberList(reply, "findings");
    *stuck = !findings.empty();
    given.Print(reply, [&] { return FindingsText(given.argument, findings); });
    return {};
  });
  command.run_for_status = [stuck, run = command.run] {
    return run().map([&stuck] { return *stuck ? 1 : 0; });
  };
  command.options.push_back(MillisMember(
      "--stuck-after", "A queue that has not moved for this long is blocked (default: 30s)",
      spec.query, "stuck_after_ms"));
  return command;
}

Command ParkCommand(const Remote& remote) {
  const auto body = std::make_shared<json::object>();
  Command command = AuditedCommand(
      remote,
      OnNamed(
          "group", "park", "Park the message that blocks a queue, and move on",
          "  settle group park billing --topic orders --queue 2 --offset 1041 --note 'bad total'",
          "/park"),
      "Parked the message, and moved group '{}' on. A running consumer can take 30 s to follow.",
      body);
  command.options.insert(
      command.options.begin(),
      {Required(
           TextMember("--topic", "NAME", "Its topic, from `settle group diagnose`", body, "topic")),
       Required(NumberMember("--queue", "Its queue", body, "queue")),
       Required(NumberMember("--offset", "Its offset", body, "offset"))});
  return Confirmed(std::move(command),
                   "Group '{}' will go on without this message, and so out of order. It may get "
                   "some of the later ones again.");
}

std::string SeekText(const json::value& seek) {
  const json::array& queues = MemberList(seek, "queues");
  if (queues.empty() || Member(queues.front(), "from").is_null()) {
    return "The members that are online go to that time, wherever they are now.";
  }
  return fmt::format("The group gets {} again, and skips {}.",
                     MemberCount(seek, "repeated", "message"), MemberText(seek, "skipped"));
}

Command SeekCommand(const Remote& remote) {
  const auto body = std::make_shared<json::object>();
  const auto yes = std::make_shared<bool>();
  const auto run = [&remote, body, yes](const Invocation& given) -> Status {
    if (!*yes && Member(*body, "preview") != true) {
      json::object trial = *body;
      trial["preview"] = true;
      SETTLE_TRY(remote.Post(given.path, trial).map(SeekText).and_then(Confirm));
    }
    SETTLE_ASSIGN(const json::value seek, remote.Post(given.path, *body));
    given.Print(seek, [&] {
      return fmt::format("{}{}{}\n", TableText(MemberList(seek, "queues"), {"queue", "from", "to"}),
                         SeekText(seek),
                         Member(seek, "applied") == true ? "" : " Nothing was changed.");
    });
    return {};
  };
  Command command =
      Signed(ReportCommand(OnNamed("group", "seek", "Move it to a time, to read again or to skip",
                                   R"(  settle group seek billing --topic orders --to 2h --preview
  settle group seek billing --topic orders --to 2027-01-04T14:30:00Z
  settle group seek billing --topic orders --to now --note 'a flood of test orders')",
                                   "/seek"),
                           run),
             body);
  command.options.insert(
      command.options.begin(),
      {Required(TextMember("--topic", "NAME", "The topic in which to move it", body, "topic")),
       Required(TextMember("--to", "WHEN", std::string(kWhenHelp), body, "to")),
       SwitchMember("--preview", "Only say what it would do", body, "preview"), YesOption(*yes)});
  return command;
}

Command ShowGroupCommand(const Remote& remote) {
  ApiCommand spec = OnNamed("group", "show", "Show its settings, members, and lag by queue",
                            "  settle group show billing");
  spec.query = std::make_shared<json::object>();
  Command command = ShowCommand(remote, spec,
                                {{"subscriptions", {"topic", "lag", "filter"}},
                                 {"clients", {"client_id", "address", "type"}},
                                 {"queues",
                                  {"topic", "queue", "offset", "end", "lag", "lag_ms", "in_flight",
                                   "stalled_ms", "holder"}}});
  command.options.push_back(
      TextMember("--topic", "NAME", "List only this topic's queues", spec.query, "topic"));
  return command;
}

Command DeleteGroupCommand(const Remote& remote) {
  return Confirmed(
      AuditedCommand(remote,
                     OnNamed("group", "delete", "Delete one, with its offsets and waiting retries",
                             "  settle group delete old-billing --note retired"),
                     "Deleted group '{}'.", nullptr, "DELETE"),
      [&remote](const std::string& name) -> Result<std::string> {
        SETTLE_ASSIGN(const auto group, remote.Get("/v1/groups/" + api_client::Segment(name)));
        return fmt::format("This deletes group '{}', which has {} unread and {} online.", name,
                           MemberCount(group, "lag", "message"),
                           MemberCount(group, "members", "member"));
      });
}

}  // namespace

Command GroupCommand(Remote& remote) {
  return remote.WithServerOption(
      {.name = "group",
       .summary = "See how consumer groups are doing, and get them moving",
       .subcommands = {
           CatalogList(remote, "group", std::make_shared<json::object>(),
                       {"name", "kind", "state", "members", "topics", "lag", "out_per_second"},
                       {"lag", "members", "out_per_second"}),
           ShowGroupCommand(remote), DiagnoseCommand(remote), ParkCommand(remote),
           SeekCommand(remote),
           CatalogCreate(remote, "group",
                         "  settle group create billing --max-retries 5 --retry 1s,30s,10m",
                         GroupOptions),
           CatalogUpdate(remote, "group", "  settle group update billing --enabled=false",
                         GroupOptions, std::make_shared<json::object>()),
           DeleteGroupCommand(remote)}});
}

}  // namespace settle::cli
