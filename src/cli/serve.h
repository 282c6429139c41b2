#pragma once

#include "base/result.h"
#include "cli/settings.h"

namespace settle::cli {

// Runs a server until SIGTERM or SIGINT, or until its disk fails.
Status Serve(const Settings& settings);

}  // namespace settle::cli
