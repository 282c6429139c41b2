#include "cli/api_commands.h"

#include <boost/json/serialize.hpp>

#include <iostream>

#include "api_client/client.h"
#include "cli/options.h"
#include "cli/printing.h"

namespace settle::cli {
namespace {

namespace json = boost::json;

struct Invocation {
  std::string argument;
  std::string path;
  bool as_json = false;
};

// A script must not take a list that was cut short, on a full disk say, for the whole.
Status FlushOutput() {
  return std::cout.flush() ? Status() : Fail(Code::kIo, "cannot write to standard output");
}

Command CommandOf(const ApiCommand& spec, std::function<Status(const Invocation&)> run) {
  const auto given = std::make_shared<Invocation>();
  Command command{.name = spec.name,
                  .summary = spec.summary,
                  .footer = "Examples:\n" + spec.examples,
                  .options = {SwitchOption("--json", given->as_json, "Print JSON")}};
  if (!spec.argument.empty()) {
    command.arguments = {{spec.argument, spec.argument_help, StoreName(given->argument)}};
  }
  command.run = [given, path = spec.path, run = std::move(run)] {
    given->path = fmt::format(fmt::runtime(path), api_client::Segment(given->argument));
    return run(*given).and_then(FlushOutput);
  };
  return command;
}

}  // namespace

Command ListCommand(const Remote& remote, const ApiCommand& spec, std::string cursor,
                    std::vector<std::string_view> columns) {
  return CommandOf(
      spec,
      [&remote, cursor = std::move(cursor),
       columns = std::move(columns)](const Invocation& given) -> Status {
        json::array rows;
        bool first = true;
        SETTLE_TRY(remote.GetPages(given.path, cursor, [&](const json::array& page) {
          if (!given.as_json) rows.insert(rows.end(), page.begin(), page.end());
          for (size_t place = 0; given.as_json && place < page.size(); ++place) {
            std::cout << (std::exchange(first, false) ? "[\n" : ",\n")
                      << json::serialize(page[place]);
          }
        }));
        std::cout << (!given.as_json ? TableText(rows, columns) : first ? "[]\n" : "\n]\n");
        return {};
      });
}

Command ShowCommand(const Remote& remote, const ApiCommand& spec) {
  return CommandOf(spec, [&remote](const Invocation& given) -> Status {
    SETTLE_ASSIGN(const json::value shown, remote.Get(given.path));
    std::cout << (given.as_json ? json::serialize(shown) + '\n' : DetailsText(shown));
    return {};
  });
}

Command ActionCommand(const Remote& remote, const ApiCommand& spec, std::string done,
                      std::shared_ptr<json::object> body, std::string method) {
  return CommandOf(
      spec,
      [&remote, done = std::move(done), body = std::move(body),
       method = std::move(method)](const Invocation& given) -> Status {
        SETTLE_ASSIGN(const json::value reply,
                      method == "DELETE" ? remote.Delete(given.path)
                                         : remote.Post(given.path, body ? *body : json::object()));
        if (given.as_json) {
          std::cout << json::serialize(reply) << '\n';
          return {};
        }
        std::cout << fmt::format(fmt::runtime(done), ForTerminal(given.argument)) << '\n';
        // This is where a mistyped topic shows.
        if (const std::string backlog = MemberText(reply, "backlog"); !backlog.empty()) {
          std::cout << fmt::format("Messages waiting for it in topic '{}': {}\n",
                                   ForTerminal(MemberText(reply, "topic")), backlog);
        }
        if (const std::string secret = MemberText(reply, "secret"); !secret.empty()) {
          std::cout << "Its secret, which is not shown again: " << ForTerminal(secret) << '\n';
        }
        return {};
      });
}

Command AuditedCommand(const Remote& remote, const ApiCommand& spec, std::string done) {
  const auto body = std::make_shared<json::object>();
  Command command = ActionCommand(remote, spec, std::move(done), body);
  command.options.push_back(TextMember("--note", "TEXT", "Why, for the audit trail", body, "note"));
  command.prepare = [body] {
    (*body)["actor"] = WhoAmI();
    return Status();
  };
  return command;
}

Option TextMember(const char* name, const char* value_name, std::string help,
                  const std::shared_ptr<json::object>& body, const char* member) {
  return {name, value_name, std::move(help), [body, member](std::string_view text) -> Status {
            std::string value;
            SETTLE_TRY(StoreName(value)(text));
            (*body)[member] = value;
            return {};
          }};
}

Option SwitchMember(const char* name, std::string help, const std::shared_ptr<json::object>& body,
                    const char* member) {
  return {name, "", std::move(help), [body, member](std::string_view text) {
            return ReadSwitch(text, (*body)[member].emplace_bool());
          }};
}

Option MillisMember(const char* name, std::string help, const std::shared_ptr<json::object>& body,
                    const char* member) {
  return {name, "DURATION", std::move(help), [body, member](std::string_view text) -> Status {
            Duration time{};
            SETTLE_TRY(ReadDuration(text, time));
            (*body)[member] = time.count();
            return {};
          }};
}

}  // namespace settle::cli
