#include "cli/setting_options.h"

#include <string>

#include "cli/load_settings.h"
#include "cli/setting_table.h"

namespace settle::cli {

std::shared_ptr<const Settings> TakeSettings(
    Command& command, const std::function<bool(std::string_view key)>& wanted) {
  const auto flags = std::make_shared<Flags>();
  const auto settings = std::make_shared<Settings>();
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
    if (wanted(setting.key))
      add(setting.Flag(), setting.value_name, setting.help, setting.type == ValueType::kTable);
  }
  command.prepare = [flags, settings]() -> Status {
    SETTLE_ASSIGN(*settings, LoadSettings(*flags, std::getenv));
    return {};
  };
  return settings;
}

}  // namespace settle::cli
