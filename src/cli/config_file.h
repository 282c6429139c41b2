#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "base/result.h"

namespace settle::cli {

enum class ValueType : uint8_t { kText, kNumber, kSwitch, kOther };

struct ConfigEntry {
  std::string key;
  size_t line = 0;
  ValueType type = ValueType::kOther;
  std::string type_name;  // TOML's name for the type.
  std::string text;       // The value as a flag would give it; empty for kOther.
};

// The top-level entries of a TOML file, in the order written.
Result<std::vector<ConfigEntry>> ReadConfigFile(const std::filesystem::path& path);

}  // namespace settle::cli
