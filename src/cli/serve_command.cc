#include "cli/commands.h"
#include "cli/serve.h"
#include "cli/setting_options.h"

namespace settle::cli {

Command ServeCommand() {
  Command command{
      .name = "serve",
      .summary = "Run the name server and the broker",
      .footer =
          R"(Each option can also come from the environment (SETTLE_PORT_OFFSET=100) or the config
file (port_offset = 100). A flag beats the environment, which beats the file.

Examples:
  settle serve
  settle serve --data /var/lib/settle --port-offset 100
  settle serve --outbox payments=postgres://app@127.0.0.1/payments
  settle serve --bind 0.0.0.0 --admin-secret-file admin.secret --advertise mq.example.com
  settle serve --etcd http://127.0.0.1:2379)"};
  const auto settings = TakeSettings(command, [](std::string_view /*key*/) { return true; });
  command.run = [settings] { return Serve(*settings); };
  return command;
}

}  // namespace settle::cli
