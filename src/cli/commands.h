#pragma once

#include "cli/command.h"

// The subcommands of `settle`. Each has a file of its own, and is listed in main.cc.

namespace settle::cli {

Command ServeCommand();
Command OutboxCommand();
Command BenchCommand();

}  // namespace settle::cli
