#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "api_client/client.h"
#include "base/api.h"
#include "base/counted.h"
#include "base/units.h"
#include "cli/api_commands.h"
#include "cli/commands.h"
#include "cli/input_lines.h"
#include "cli/options.h"
#include "cli/printing.h"
#include "wire/limits.h"

namespace settle::cli {
namespace {

struct Sending {
  std::optional<std::string> body;
  std::string idempotency_key;
  std::string content_type;
  bool lines = false;
};

// It stops a byte past the server's limit, which the server then names.
Result<std::string> ReadInput() {
  std::string bytes(wire::kMaxBodyBytes + 1, '\0');
  std::cin.read(bytes.data(), std::ssize(bytes));
  if (std::cin.bad()) return Fail(Code::kIo, "cannot read standard input");
  bytes.resize(std::cin.gcount());
  return bytes;
}

Status Post(api_client::Client& client, const Invocation& given, const Sending& sending,
            std::string body) {
  http_client::Request request{.method = "POST", .url = given.path, .body = std::move(body)};
  if (!sending.content_type.empty())
    request.headers.push_back({"Content-Type", sending.content_type});
  if (!sending.idempotency_key.empty()) {
    request.headers.push_back({"Idempotency-Key", sending.idempotency_key});
  }
  SETTLE_ASSIGN(const boost::json::value sent, client.Call(std::move(request)));
  given.Print(sent, [&] {
    const std::string due = MemberText(sent, "deliver_at");
    const std::string where =
        due.empty() ? fmt::format("at offset {} of queue {}", MemberText(sent, "offset"),
                                  MemberText(sent, "queue"))
                    : "to be delivered at " + due;
    const std::string count = MemberText(sent, "count");
    const std::string more = count.empty() || count == "1" ? "" : count + " messages, the first ";
    return ForTerminal(fmt::format("Sent {}{}, {}.", more, MemberText(sent, "id"), where)) + '\n';
  });
  return FlushOutput();
}

// Sends lines as soon as they come, as many at a time as a request takes.
Status SendLines(api_client::Client& client, const Invocation& given, const Sending& sending) {
  // Each line is stored with the properties in the path.
  const size_t most = std::clamp<size_t>(2 * kMiB / given.path.size(), 1, kMostLinesSent);
  InputLines input(STDIN_FILENO, wire::kMaxBodyBytes);
  for (int64_t sent = 0;;) {
    const auto stopped = [&sent](const Error& error) {
      return Fail(error.code, "after {}: {}", Counted(sent, "message"), error.message);
    };
    const Result<std::string> lines = input.Take(most);
    if (!lines) return stopped(lines.error());
    if (lines->empty()) return {};
    if (const Status posted = Post(client, given, sending, *lines); !posted) {
      return stopped(posted.error());
    }
    sent += std::ranges::count(*lines, '\n') + 1;
  }
}

Status SendAll(const Remote& remote, const Sending& sending, const Invocation& given) {
  api_client::Client client = remote.Connect();
  if (sending.lines) return SendLines(client, given, sending);
  SETTLE_ASSIGN(std::string body, sending.body ? *sending.body : ReadInput());
  return Post(client, given, sending, std::move(body));
}

}  // namespace

Command SendCommand(Remote& remote) {
  const auto sending = std::make_shared<Sending>();
  const auto query = std::make_shared<boost::json::object>();
  Command command = ReportCommand(
      {"send", "Send a message",
       R"(  settle send orders '{"order":1234}' --key order-1234 --tag paid
  settle send reminders --delay 30m < reminder.json
  seq 100 | settle send numbers --lines)",
       "/v1/topics/{}/messages", "TOPIC", "The topic's name", query},
      [&remote, sending](const Invocation& given) { return SendAll(remote, *sending, given); });
  command.arguments.push_back(
      {"BODY", "The message (default: standard input)",
       [sending](std::string_view text) { return StoreName(sending->body.emplace())(text); },
       /*optional=*/true});
  command.options.insert(
      command.options.begin(),
      {ListMember("--key", "KEY", "To find it by; may be repeated", query, "key"),
       TextMember("--tag", "TAG", "For consumers' filters", query, "tag"),
       ListMember("--property", "NAME=VALUE", "For SQL92 filters; may be repeated", query,
                  "property"),
       TextMember("--ordering-key", "KEY", "Messages with one of these go to one queue", query,
                  "ordering_key"),
       MillisMember("--delay", "Deliver it after this long", query, "delay_ms"),
       TextMember("--at", "TIME", "Deliver it at a time such as 2027-01-04T14:30:00Z", query,
                  "deliver_at"),
       {"--idempotency-key", "KEY", "A repeat with this key stores nothing",
        StoreName(sending->idempotency_key)},
       {"--content-type", "TYPE", "Kept with the message", StoreName(sending->content_type)},
       SwitchOption("--lines", sending->lines, "Send each line of standard input as a message")});
  command.prepare = [sending, query]() -> Status {
    if (!sending->lines) return {};
    (*query)["lines"] = true;
    if (!sending->body && sending->idempotency_key.empty()) return {};
    return Fail(Code::kInvalid, "--lines cannot go with BODY or --idempotency-key");
  };
  return remote.WithServerOption(std::move(command));
}

}  // namespace settle::cli
