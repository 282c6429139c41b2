#include "cli/load_settings.h"

#include <algorithm>
#include <vector>

#include "base/small_file.h"
#include "broker/users.h"
#include "cli/cluster_settings.h"
#include "cli/config_file.h"
#include "cli/first_admin.h"
#include "cli/outbox_settings.h"
#include "cli/setting_table.h"
#include "wire/codes.h"

namespace settle::cli {
namespace {

// In a config file, these are relative to its directory. Null for any other setting.
std::filesystem::path* PathSetting(std::string_view key, Settings& settings) {
  const auto paths = std::to_array<std::pair<std::string_view, std::filesystem::path*>>({
      {"data", &settings.data},
      {"admin_secret_file", &settings.admin_secret_file},
      {"tls_certificate", &settings.tls_certificate},
      {"tls_key", &settings.tls_key},
      {"etcd_ca_file", &settings.etcd.ca_file},
      {"etcd_certificate", &settings.etcd.certificate_file},
      {"etcd_key", &settings.etcd.key_file},
  });
  for (const auto& [name, path] : paths) {
    if (name == key) return path;
  }
  return nullptr;
}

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
  return entry.type == ValueType::kTable ? Status()
                                         : Apply(*setting, entry.key, entry.text, settings);
}

Status ApplyFile(const std::filesystem::path& path, Settings& settings) {
  SETTLE_ASSIGN(const auto entries, ReadConfigFile(path));
  for (const ConfigEntry& entry : entries) {
    SETTLE_TRY(AtLine(path, entry, ApplyEntry(entry, settings)));
    if (auto* relative = PathSetting(entry.key, settings))
      *relative = path.parent_path() / *relative;
    if (entry.key == "outbox") SETTLE_TRY(ReadOutboxTables(path, entry, settings.outboxes));
  }
  return {};
}

Status ReconcileSecurity(Settings& settings) {
  if (settings.tls_certificate.empty() != settings.tls_key.empty()) {
    return Fail(Code::kInvalid, "give both --tls-certificate and --tls-key, or neither");
  }
  if (!settings.admin_secret_file.empty()) {
    SETTLE_ASSIGN(settings.admin_secret, ReadSecretFile(settings.admin_secret_file));
  }
  if (!settings.admin_secret.empty()) {
    const Status usable = broker::CheckUserSecret(settings.admin_secret);
    return usable ? usable : Fail(Code::kInvalid, "for user 'admin', {}", usable.error().message);
  }
  if (settings.reset_admin) {
    return Fail(Code::kInvalid, "--reset-admin needs SETTLE_ADMIN_SECRET or --admin-secret-file");
  }
  // Whether a directory has users is known only once it has been read.
  std::error_code unknown;
  return std::filesystem::exists(settings.data, unknown) ? Status() : CheckMayBeOpen(settings);
}

// What depends on more than one setting.
Status Reconcile(Settings& settings) {
  SETTLE_TRY(ReconcileSecurity(settings));
  if (settings.advertise && settings.advertise->port == 0) {
    settings.advertise->port = wire::kBrokerPort + settings.port_offset;
  }
  SETTLE_TRY(FinishCluster(settings));
  return FinishOutboxes(settings.outboxes);
}

}  // namespace

Result<Settings> LoadSettings(const Flags& flags, const Environment& environment) {
  const auto variable = [&environment](const std::string& name) {
    const char* value = environment(name.c_str());
    return std::string(value == nullptr ? "" : value);
  };

  Settings settings;
  settings.admin_secret = variable("SETTLE_ADMIN_SECRET");
  settings.etcd.password = variable("SETTLE_ETCD_PASSWORD");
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
