#pragma once

#include <iosfwd>
#include <span>
#include <string>

#include "cli/command.h"

namespace settle::cli {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;  // A mistake in the arguments or settings; nothing was done.

// Runs the command that `arguments`, without the program's name, choose, and returns the exit
// status. Help and the version go to `out`, and a failure to `errors` as one line.
int RunCommandLine(const Command& program, std::span<const std::string> arguments,
                   std::ostream& out, std::ostream& errors);

}  // namespace settle::cli
