#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "cli/command.h"
#include "cli/settings.h"

namespace settle::cli {

// Gives a command --config, and a flag for each setting whose key is `wanted`. Before it runs, all
// the settings are loaded, from those, the environment and the config file.
std::shared_ptr<const Settings> TakeSettings(
    Command& command, const std::function<bool(std::string_view key)>& wanted);

}  // namespace settle::cli
