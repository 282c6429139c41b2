#include "cli/config_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

namespace settle::cli {
namespace {

// toml::parse_file() cannot read a pipe, and does not say why a file failed to open.
Result<std::string> ReadText(const std::filesystem::path& path) {
  std::ifstream file(path);
  file.peek();  // A directory opens, and fails only here.
  if (file.fail()) {
    return Fail(Code::kInvalid, "cannot read the config file {}: {}", path.string(),
                std::system_category().message(errno));
  }
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

ConfigEntry EntryOf(const toml::key& key, const toml::node& value) {
  ConfigEntry entry{.key = std::string(key.str()),
                    .line = key.source().begin.line,
                    .type_name = (std::ostringstream() << value.type()).str()};
  if (const auto* text = value.as_string()) {
    entry.type = ValueType::kText;
    entry.text = text->get();
  } else if (const auto* number = value.as_integer()) {
    entry.type = ValueType::kNumber;
    entry.text = std::to_string(number->get());
  } else if (const auto* on = value.as_boolean()) {
    entry.type = ValueType::kSwitch;
    entry.text = on->get() ? "true" : "false";
  }
  return entry;
}

}  // namespace

Result<std::vector<ConfigEntry>> ReadConfigFile(const std::filesystem::path& path) {
  SETTLE_ASSIGN(const std::string text, ReadText(path));
  try {
    std::vector<ConfigEntry> entries;
    for (const auto& [key, value] : toml::parse(text)) entries.push_back(EntryOf(key, value));
    std::ranges::sort(entries, {}, &ConfigEntry::line);
    return entries;
  } catch (const toml::parse_error& error) {
    return Fail(Code::kInvalid, "{}:{}: this is not TOML in UTF-8: {}", path.string(),
                error.source().begin.line, error.description());
  }
}

}  // namespace settle::cli
