#pragma once

#include "base/result.h"
#include "cli/settings.h"

namespace settle::cli {

// Runs a member of a replica group, until it is stopped or removed.
Status ServeAsMember(const Settings& settings);

}  // namespace settle::cli
