#include <cstdlib>
#include <memory>

#include "cli/commands.h"
#include "cli/load_settings.h"
#include "cli/serve.h"
#include "cli/setting_table.h"

namespace settle::cli {

Command ServeCommand() {
  const auto flags = std::make_shared<Flags>();
  const auto settings = std::make_shared<Settings>();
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
  settle serve --bind 0.0.0.0 --admin-secret-file admin.secret --advertise mq.example.com)",
      .prepare = [flags, settings]() -> Status {
        SETTLE_ASSIGN(*settings, LoadSettings(*flags, std::getenv));
        return {};
      },
      .run = [settings] { return Serve(*settings); }};

  const auto add = [&](const std::string& flag, std::string_view value_name, std::string_view help,
                       bool repeats) {
    const auto set = [flags, flag, repeats](std::string_view value) {
      const auto [given, is_first] = flags->try_emplace(flag);
      given->second = repeats && !is_first ? fmt::format("{}\n{}", given->second, value) : value;
      return Status();
    };
    command.options.push_back({flag, std::string(value_name), std::string(help), set});
  };
  add(std::string(kConfigFlag), "FILE", "Read settings from this TOML file", false);
  for (const Setting& setting : AllSettings()) {
    add(setting.Flag(), setting.value_name, setting.help, setting.type == ValueType::kTable);
  }
  return command;
}

}  // namespace settle::cli
