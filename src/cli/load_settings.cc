#include "cli/load_settings.h"

#include <algorithm>
#include <vector>

#include "cli/config_file.h"
#include "cli/outbox_settings.h"
#include "cli/setting_table.h"
#include "wire/codes.h"

namespace settle::cli {
namespace {

Status Apply(const Setting& setting, std::string_view source, std::string_view text,
             Settings& settings) {
  const Status read = setting.read(text, settings);
  if (!read) return Fail(Code::kInvalid, "{} {}", source, read.error().message);
  return {};
}

Status ApplyEntry(const ConfigEntry& entry, Settings& settings) {
  const auto setting = std::ranges::find(AllSettings(), entry.key, &Setting::key);
  if (setting == AllSettings().end()) {
    std::vector<std::string_view> keys;
    for (const Setting& known : AllSettings()) keys.push_back(known.key);
    return UnknownKey(entry, keys);
  }
  SETTLE_TRY(CheckType(entry, setting->type));
  return entry.type == ValueType::kTable ? Status() : Apply(*setting, entry.key, entry.text, settings);
}

Status ApplyFile(const std::filesystem::path& path, Settings& settings) {
  SETTLE_ASSIGN(const auto entries, ReadConfigFile(path));
  for (const ConfigEntry& entry : entries) {
    SETTLE_TRY(AtLine(path, entry, ApplyEntry(entry, settings)));
    if (entry.key == "data") settings.data = path.parent_path() / settings.data;
    if (entry.key == "outbox") SETTLE_TRY(ReadOutboxTables(path, entry, settings.outboxes));
  }
  return {};
}

// What depends on more than one setting.
Status Reconcile(Settings& settings) {
  if (!settings.bind.IsLoopback() && !settings.insecure) {
    return Fail(Code::kInvalid,
                "listening on {} would let anyone who can reach it read and change every message; "
                "add --insecure (or SETTLE_INSECURE=true) if you trust that network",
                settings.bind.IpText());
  }
  if (settings.advertise && settings.advertise->port == 0) {
    settings.advertise->port = wire::kBrokerPort + settings.port_offset;
  }
  return FinishOutboxes(settings.outboxes);
}

}  // namespace

Result<Settings> LoadSettings(const Flags& flags, const Environment& environment) {
  const auto variable = [&environment](const std::string& name) {
    const char* value = environment(name.c_str());
    return std::string(value == nullptr ? "" : value);
  };

  Settings settings;
  if (const auto flag = flags.find(kConfigFlag); flag != flags.end()) {
    SETTLE_TRY(ApplyFile(flag->second, settings));
  } else if (const std::string path = variable("SETTLE_CONFIG"); !path.empty()) {
    SETTLE_TRY(ApplyFile(path, settings));
  }
  for (const Setting& setting : AllSettings()) {
    if (const std::string text = variable(setting.Variable()); !text.empty()) {
      SETTLE_TRY(Apply(setting, setting.Variable(), text, settings));
    }
    if (const auto flag = flags.find(setting.Flag()); flag != flags.end()) {
      SETTLE_TRY(Apply(setting, flag->first, flag->second, settings));
    }
  }
  SETTLE_TRY(Reconcile(settings));
  return settings;
}

}  // namespace settle::cli
