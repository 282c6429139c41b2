#include <boost/json/serialize.hpp>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <memory>

#include "base/small_file.h"
#include "cli/api_commands.h"
#include "cli/commands.h"
#include "cli/confirming.h"
#include "cli/options.h"
#include "cli/printing.h"
#include "cli/remote.h"
#include "migrate/broker_conf.h"
#include "migrate/migration.h"
#include "wire/codes.h"

namespace settle::cli {
namespace {

Status PrintTranslation(const std::string& path) {
  SETTLE_ASSIGN(const std::string bytes, ReadSmallFile(path));
  const Result<migrate::Translation> translation = migrate::TranslateBrokerConf(bytes);
  if (!translation) return Fail(Code::kInvalid, "{}: {}", path, translation.error().message);
  for (const std::string& warning : translation->warnings) std::cerr << warning << '\n';
  std::cout << translation->toml;
  return FlushOutput();
}

Command MigrateConfigCommand() {
  const auto path = std::make_shared<std::string>();
  return {.name = "config",
          .summary = "Print the settings that match a broker.conf, and name each key that has none",
          .footer = "Example:\n  settle migrate config broker.conf > settle.toml",
          .arguments = {{"FILE", "RocketMQ's broker.conf", StoreName(*path)}},
          .run = [path] { return PrintTranslation(*path); }};
}

// A terminal has one line rewritten. A log gets each new kind of status, and the rest now and then.
class StatusLine {
 public:
  ~StatusLine() { Clear(); }

  void Show(std::string_view status) {
    const MonoTime now = SystemClock().Mono();
    const bool is_news = !last_.starts_with(status.substr(0, status.find_first_of("0123456789")));
    if (status == last_ || (!is_news && now - shown_at_ < (rewrites_ ? 100ms : 10s))) return;
    last_ = status;
    shown_at_ = now;
    Clear();
    // A line that wraps cannot be rewritten.
    std::cerr << ForTerminal(status) << (rewrites_ && status.size() < 80 ? "" : "\n") << std::flush;
  }

  void Note(std::string_view note) const {
    Clear();
    std::cerr << ForTerminal(note) << '\n';
  }

 private:
  void Clear() const { std::cerr << (rewrites_ ? "\r\x1b[K" : ""); }

  bool rewrites_ = ::isatty(STDERR_FILENO) != 0;
  std::string last_;
  MonoTime shown_at_;
};

struct MigrateData {
  migrate::Request request;
  bool once = false;
  bool finish = false;
  bool as_json = false;
};

// As in NAMESRV_ADDR.
Status ReadNameServers(std::string_view text, std::vector<HostPort>& into) {
  for (std::string_view rest = text; !rest.empty() || into.empty();) {
    const Result<HostPort> server =
        HostPort::Parse(Trim(TakeUntil(rest, ";")), wire::kNameServerPort);
    if (!server) return MustBe(text, "HOST[:PORT], or several between semicolons");
    into.push_back(*server);
  }
  return {};
}

Status PrepareMigration(MigrateData& data) {
  if (data.once && data.finish) return Fail(Code::kInvalid, "--once cannot go with --finish");
  if (data.once) data.request.goal = migrate::Goal::kCatchUp;
  if (data.finish) data.request.goal = migrate::Goal::kFinish;
  const char* user = std::getenv("ROCKETMQ_ACCESS_KEY");
  const char* secret = std::getenv("ROCKETMQ_SECRET_KEY");
  Credentials& credentials = data.request.credentials;
  credentials.user = user != nullptr ? user : "";
  credentials.secret = secret != nullptr ? secret : "";
  if (credentials.user.empty() == credentials.secret.empty()) return {};
  return Fail(Code::kInvalid, "set both ROCKETMQ_ACCESS_KEY and ROCKETMQ_SECRET_KEY, or neither");
}

std::string TallyText(const boost::json::value& tally) {
  std::string text;
  if (const auto& topics = MemberList(tally, "topics"); !topics.empty()) {
    text += TableText(topics, {"topic", "queues", "in_rocketmq", "copied", "missed"}) + '\n';
  }
  if (const auto& waiting = MemberList(tally, "waiting"); !waiting.empty()) {
    text += TableText(waiting, {"kind", "in_rocketmq", "carried"}) + '\n';
  }
  for (const boost::json::value& warning : MemberList(tally, "warnings")) {
    text += ForTerminal(std::string_view(warning.as_string())) + "\n\n";
  }
  text += fmt::format("Copied {} in {}", MemberCount(tally, "copied", "message"),
                      MemberCount(tally, "queues", "queue"));
  if (MemberNumber(tally, "late") > 0) {
    text += fmt::format(", and carried {} that came late", MemberText(tally, "late"));
  }
  if (MemberNumber(tally, "missed") > 0) {
    text += fmt::format("; missed {}, skipped or deleted by RocketMQ", MemberText(tally, "missed"));
  }
  return text + (Member(tally, "phase") == "finished"
                     ? ".\nFinished: the topics are open, and clients can start on Settle.\n"
                     : ".\nThe topics stay closed until this is run with --finish.\n");
}

Result<boost::json::object> MigrateWithStatus(const Remote& remote, migrate::Request request) {
  StatusLine line;
  request.show_status = [&line](std::string_view status) { line.Show(status); };
  request.show_note = [&line](std::string_view note) { line.Note(note); };
  api_client::Client client = remote.Connect();
  return migrate::Migrate(request, client);
}

Command MigrateDataCommand(const Remote& remote) {
  const auto data = std::make_shared<MigrateData>();
  migrate::Request& request = data->request;
  return {
      .name = "data",
      .summary = "Copy a running RocketMQ into Settle, and follow it until the cut-over",
      .footer = R"(It only reads RocketMQ. Stop it at any time: it goes on from where it was.
If RocketMQ has ACL, put an admin's keys in ROCKETMQ_ACCESS_KEY and ROCKETMQ_SECRET_KEY.

Examples:
  settle migrate data --from rocketmq:9876             # copy, and follow
  settle migrate data --from rocketmq:9876 --finish    # once its clients have stopped)",
      .options = {Required({"--from", "NAMESERVER", "RocketMQ's name server, as HOST[:PORT]",
                            [&request](std::string_view text) {
                              return ReadNameServers(text, request.name_servers);
                            }}),
                  TextOption("--from-ca-file", "FILE", request.credentials.ca_file,
                             "Use TLS with RocketMQ, and trust this authority"),
                  {"--skip", "NAME",
                   "Leave behind this topic, group, broker or message id; repeatable",
                   [&request](std::string_view name) {
                     request.skipped.emplace(name);
                     return Status();
                   }},
                  {"--ignore-producer", "GROUP",
                   "Cut over even while this producer group is connected; repeatable",
                   [&request](std::string_view group) {
                     request.ignored_producers.emplace(group);
                     return Status();
                   }},
                  SwitchOption("--once", data->once, "Stop on catching up"),
                  SwitchOption("--finish", data->finish,
                               "Cut over as soon as RocketMQ has no clients, and open the topics"),
                  DurationOption("--wait", request.patience,
                                 "How long those two wait for whatever holds them up"),
                  SwitchOption("--carry-late", request.carry_late,
                               "After the cut-over, bring what RocketMQ has been sent since"),
                  SwitchOption("--json", data->as_json, "Print the counts as JSON")},
      .prepare = [data] { return PrepareMigration(*data); },
      .run = [&remote, data]() -> Status {
        SETTLE_ASSIGN(const boost::json::value tally, MigrateWithStatus(remote, data->request));
        std::cout << (data->as_json ? boost::json::serialize(tally) + '\n' : TallyText(tally));
        return FlushOutput();
      }};
}

Command MigrateForgetCommand(const Remote& remote) {
  const auto yes = std::make_shared<bool>();
  return {.name = "forget",
          .summary = "Drop the record of a migration, so that another can begin",
          .footer = "Example:\n  settle migrate forget --yes",
          .options = {YesOption(*yes)},
          .run = [&remote, yes]() -> Status {
            if (!*yes)
              SETTLE_TRY(Confirm("Messages stay, but late ones can no longer be carried."));
            api_client::Client client = remote.Connect();
            return migrate::Forget(client);
          }};
}

}  // namespace

Command MigrateCommand(Remote& remote) {
  return {
      .name = "migrate",
      .summary = "Move over from RocketMQ",
      .footer = R"(Examples:
  settle migrate config broker.conf > settle.toml
  settle migrate data --from rocketmq:9876)",
      .options = remote.Options(),
      .subcommands = {MigrateConfigCommand(), remote.WithServerOption(MigrateDataCommand(remote)),
                      remote.WithServerOption(MigrateForgetCommand(remote))}};
}

}  // namespace settle::cli
