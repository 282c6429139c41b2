#include "base/small_file.h"
#include "cli/api_commands.h"
#include "cli/commands.h"
#include "cli/confirming.h"
#include "cli/options.h"

namespace settle::cli {
namespace {

// For the subcommand `name`, whose path goes on from that of the callback.
ApiCommand OnCallback(const std::string& name, const char* summary, const std::string& rest) {
  return {name,
          summary,
          "  settle callback " + name + " orders",
          "/v1/callbacks/{}" + rest,
          "NAME",
          "The callback's name"};
}

// Any user of the machine can see a command's arguments.
Option SecretFileOption(const std::shared_ptr<boost::json::object>& body) {
  return {"--secret-file", "FILE", "The same, from a file",
          [body](std::string_view path) -> Status {
            SETTLE_ASSIGN(const std::string secret, ReadSecretFile(path));
            (*body)["secret"] = secret;
            return {};
          }};
}

void AddChangeableOptions(Command& command, const std::shared_ptr<boost::json::object>& body) {
  command.options.insert(
      command.options.end(),
      {TextMember("--expect-body", "TEXT", "Only a reply with this body succeeds", body,
                  "expect_body"),
       TextMember("--retry", "SCHEDULE",
                  "Waits such as 1s,5s,1m; or standard (at first), alipay, wechat or none", body,
                  "retry"),
       MillisMember("--timeout", "How long to wait for each reply (at first: 15s)", body,
                    "timeout_ms"),
       {"--concurrency", "N", "The most posts at a time (at first: 32)",
        [body](std::string_view text) {
          return ReadNumber(text, 1, INT32_MAX, (*body)["concurrency"].emplace_int64());
        }}});
}

Command AddCallbackCommand(const Remote& remote) {
  const auto body = std::make_shared<boost::json::object>();
  Command command =
      ActionCommand(remote,
                    {"add", "Post each message of a topic to a URL, until it succeeds",
                     R"(  settle callback add orders --topic paid --url http://orders.internal/paid
  settle callback add large --topic paid --url http://risk.internal/ --filter 'amount > 1000'
  settle callback add shop --topic paid --url http://shop.internal/handleOrder \
      --form --expect-body success --retry alipay)",
                     "/v1/callbacks", "NAME", "A name for it, which no consumer group has"},
                    "Added callback '{}'.", body);
  command.arguments[0].set = [body, set = command.arguments[0].set](std::string_view name) {
    (*body)["name"] = name;
    return set(name);
  };
  command.options.insert(
      command.options.begin(),
      {Required(TextMember("--topic", "NAME", "The topic to read", body, "topic")),
       Required(TextMember("--url", "URL", "Where to post", body, "url")),
       TextMember("--filter", "EXPRESSION", "Tags joined by ||, or an SQL92 condition", body,
                  "filter"),
       TextMember("--filter-language", "TAG|SQL92", "Which of those it is, if that is unclear",
                  body, "filter_language"),
       TextMember("--secret", "SECRET", "To sign with (default: a new one, shown once)", body,
                  "secret"),
       SecretFileOption(body),
       SwitchMember("--ordered", "Post a queue's messages one at a time, in order", body,
                    "ordered"),
       SwitchMember("--form", "Post a flat JSON body as form fields", body, "form"),
       TextMember("--from", "WHEN",
                  "oldest (the default), now, an age such as 2h, or a time such as "
                  "2027-01-04T14:30:00Z",
                  body, "from")});
  AddChangeableOptions(command, body);
  return command;
}

Command ChangeCallbackCommand(const Remote& remote) {
  const auto body = std::make_shared<boost::json::object>();
  ApiCommand spec = OnCallback("change", "Change its settings, and keep its place", "/change");
  spec.examples += " --url http://orders.internal/v2/paid";
  Command command = AuditedCommand(remote, spec, "Changed callback '{}'.", body);
  command.options.push_back(TextMember("--url", "URL", "Where to post", body, "url"));
  AddChangeableOptions(command, body);
  return command;
}

Command RotateSecretCommand(const Remote& remote) {
  const auto body = std::make_shared<boost::json::object>();
  Command command = AuditedCommand(
      remote, OnCallback("rotate", "Change its secret; for a time, both sign", "/rotate"),
      "Rotated the secret of callback '{}'.", body);
  command.options.push_back(TextMember(
      "--secret", "SECRET", "The new one (default: made, and shown once)", body, "secret"));
  command.options.push_back(SecretFileOption(body));
  command.options.push_back(MillisMember(
      "--overlap", "How long the old one signs too (default: 24h)", body, "overlap_ms"));
  return command;
}

}  // namespace

Command CallbackCommand(Remote& remote) {
  return remote.WithServerOption(
      {.name = "callback",
       .summary = "Have messages posted to a URL",
       .subcommands = {
           AddCallbackCommand(remote),
           ListCommand(remote,
                       {"list", "List the callbacks", "  settle callback list", "/v1/callbacks"},
                       "name", {"name", "topic", "state", "backlog", "url"}),
           ShowCommand(remote, OnCallback("show", "Show its settings", "")),
           ListCommand(
               remote,
               OnCallback("attempts", "List its posts, the newest message first", "/attempts"),
               "id",
               {"started_at", "message_id", "attempt", "succeeded", "status", "took_ms", "reply"}),
           AuditedCommand(remote,
                          OnCallback("pause", "Stop posting, and keep its backlog", "/pause"),
                          "Paused callback '{}'.", nullptr),
           AuditedCommand(remote, OnCallback("resume", "Post again", "/resume"),
                          "Resumed callback '{}'.", nullptr),
           ChangeCallbackCommand(remote), RotateSecretCommand(remote),
           Confirmed(AuditedCommand(
                         remote, OnCallback("remove", "Remove it; its backlog is never posted", ""),
                         "Removed callback '{}'.", nullptr, "DELETE"),
                     "The backlog of callback '{}' will never be posted.")}});
}

}  // namespace settle::cli
