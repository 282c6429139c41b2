#pragma once

#include "cli/api_commands.h"

namespace settle::cli {

// --topic, --group and --reason, which choose among parked entries.
std::vector<Option> ParkedFilterOptions(const Members& into);

// Lets `settle parked retry` take a filter in place of its argument.
Command WithBulkRetry(const Remote& remote, Command single, const Members& signature);

}  // namespace settle::cli
