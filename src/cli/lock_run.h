#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "settle/lock.h"

namespace settle::cli {

constexpr int kExitLockBusy = 75;
constexpr int kExitLockLost = 76;

// Runs `command` while it holds the lock, and gives its exit status or one of those above.
// Requires: the process has only one thread.
Result<int> RunUnderLock(std::string_view server, const Credentials& credentials,
                         const std::string& name, const LockOptions& options,
                         std::vector<std::string> command);

}  // namespace settle::cli
