#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/time.h"

// The process that runs a command for `settle lock run`. It is apart from the one that holds the
// lock, so that the command is stopped in time even if that one is killed or frozen.
namespace settle::cli {

// From the holder. The first starts the command, and the end of the channel stops it.
struct WardenOrder {
  int signal = 0;  // To pass on. If there is one, the rest means nothing.
  int64_t token = 0;
  // Unless a later order moves them: when to ask the command to stop, and when to kill it.
  MonoTime stop_at;
  MonoTime kill_at;
};

// To the holder, when the command has ended.
struct WardenReport {
  int status = 0;  // As a shell gives it.
  bool stopped = false;
};

// Call it in a new process. `channel` is a socket that keeps each order and report whole.
[[noreturn]] void RunWarden(int channel, std::vector<std::string> command);

}  // namespace settle::cli
