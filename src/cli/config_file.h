#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace settle::cli {

enum class ValueType : uint8_t { kText, kNumber, kSwitch, kTable, kArray, kOther };

struct ConfigEntry {
  std::string key;
  size_t line = 0;
  ValueType type = ValueType::kOther;
  std::string type_name;             // TOML's name for the type.
  std::string text;                  // The value as a flag would give it; empty for the last three.
  std::vector<ConfigEntry> members;  // Of a table or an array, in the order written.
};

// Fails unless the entry has that type, and says how to write it.
Status CheckType(const ConfigEntry& entry, ValueType type);

tl::unexpected<Error> UnknownKey(const ConfigEntry& entry, std::span<const std::string_view> known);

// Puts the entry's file and line before a failure's message.
Status AtLine(const std::filesystem::path& path, const ConfigEntry& entry, const Status& outcome);

// The top-level entries of a TOML file.
Result<std::vector<ConfigEntry>> ReadConfigFile(const std::filesystem::path& path);

}  // namespace settle::cli
