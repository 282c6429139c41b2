#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "cli/config_file.h"
#include "cli/settings.h"

namespace settle::cli {

// One setting of `settle serve`.
struct Setting {
  std::string_view key;  // In the config file: "port_offset".
  ValueType type;        // In the config file.
  std::string_view value_name;
  std::string_view help;
  Status (*read)(std::string_view text, Settings& into);  // As in values.h.

  [[nodiscard]] std::string Flag() const;      // "--port-offset"
  [[nodiscard]] std::string Variable() const;  // "SETTLE_PORT_OFFSET"
};

std::span<const Setting> AllSettings();

}  // namespace settle::cli
