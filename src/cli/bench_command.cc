#include <memory>

#include "bench/bench.h"
#include "cli/commands.h"
#include "cli/credential_options.h"
#include "cli/options.h"

namespace settle::cli {

Command BenchCommand() {
  const auto options = std::make_shared<bench::Options>();
  const auto credentials = std::make_shared<CredentialOptions>();
  Command command{
      .name = "bench",
      .summary = "Measure Settle, or any server that speaks RocketMQ's protocol",
      .footer = "Workloads:\n" + bench::DescribeWorkloads() + R"(
Examples:
  settle bench
  settle bench --connections 1 --in-flight 1 --seconds 5
  settle bench --topic backlog --count 1000000
  settle bench --topic backlog --workload pull --json)",
      .options =
          {
              TextOption("--workload", "NAME", options->workload, "One of those listed below"),
              TextOption("--name-server", "HOST[:PORT]", options->name_server,
                         "Where to ask for routes"),
              TextOption("--topic", "NAME", options->topic,
                         "The topic; several are NAME-0, NAME-1 and so on"),
              CountOption("--topics", options->topics, "Topics to spread the load over"),
              CountOption("--queues", options->queues, "Queues to send to in each topic"),
              CountOption("--connections", options->connections, "Connections to each broker"),
              CountOption("--in-flight", options->in_flight,
                          "Requests awaiting a reply, over all connections"),
              CountOption("--body-bytes", options->body_bytes, "Bytes in each body"),
              CountOption("--batch", options->batch,
                          "Messages in each request (default: 32 for a pull or a POP, else 1)"),
              SecondsOption("--seconds", options->seconds, "How long to measure for"),
              CountOption("--count", options->count,
                          "Messages to measure, in place of --seconds or the whole backlog"),
              SecondsOption("--warm-up", options->warm_up, "How long to work before measuring"),
              SecondsOption("--delay", options->delay,
                            "How far ahead timers are set; 0 is an hour for set-timers, else 2 s"),
              SecondsOption("--timeout", options->timeout,
                            "How long to wait for a connection or a reply"),
              SwitchOption("--idempotency-keys", options->idempotency_keys,
                           "Give each message a random IDEMPOTENCY_KEY of its own"),
              SwitchOption("--json", options->json, "Print the report as one line of JSON"),
          },
      .prepare = [options, credentials]() -> Status {
        SETTLE_ASSIGN(options->credentials, credentials->Load());
        return {};
      },
      .run = [options] { return bench::Run(*options); }};
  std::ranges::move(credentials->Options(), std::back_inserter(command.options));
  return command;
}

}  // namespace settle::cli
