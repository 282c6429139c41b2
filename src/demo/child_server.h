#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "base/result.h"

namespace settle::demo {

// This program again, as `settle serve`. It dies with the thread that starts it.
class ChildServer {
 public:
  // It works in `directory`, and takes no settings from the environment.
  ChildServer(std::filesystem::path directory, std::vector<std::string> flags)
      : directory_(std::move(directory)), flags_(std::move(flags)) {}
  ChildServer(const ChildServer&) = delete;
  ChildServer& operator=(const ChildServer&) = delete;
  ~ChildServer() { Kill(); }

  // On ports that are free. Returns once it is ready, with the address of its HTTP API.
  Result<std::string> Start();

  // With SIGKILL.
  void Kill();

 private:
  // Returns whether it came up.
  bool TryStart(int port_offset);

  std::filesystem::path directory_;
  std::vector<std::string> flags_;
  pid_t pid_ = -1;
  std::string output_;
};

}  // namespace settle::demo
