#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/result.h"
#include "cli/settings.h"

namespace settle::cli {

constexpr std::string_view kConfigFlag = "--config";

// The flags that were given, by their names as typed. A table's flag has a line for each time.
using Flags = std::map<std::string, std::string, std::less<>>;

// std::getenv, or a stand-in for it.
using Environment = std::function<const char*(const char* name)>;

// A flag beats a variable, which beats the config file, which beats the default. A value must be
// valid even where it is overridden. An empty variable counts as unset.
Result<Settings> LoadSettings(const Flags& flags, const Environment& environment);

}  // namespace settle::cli
