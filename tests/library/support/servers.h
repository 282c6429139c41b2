#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/temp_directory.h"
#include "support/child.h"
#include "support/sockets.h"

// Real servers on loopback, which are up once constructed. Make them on the main thread. Tests
// share one through a function's static variable.
namespace settle::test {

class Server {
 public:
  virtual ~Server() = default;

  // Ends it as a crash would.
  virtual void Kill() = 0;
  // Starts it after Kill(), with the same data and ports.
  virtual void Start() = 0;

  void Restart() {
    Kill();
    Start();
  }

  [[nodiscard]] uint16_t port() const { return own_port; }
  [[nodiscard]] std::string address() const { return Loopback(own_port); }
  [[nodiscard]] const std::filesystem::path& directory() const { return folder.path(); }

 protected:
  TempDirectory folder;
  uint16_t own_port = 0;
};

// One that runs in the foreground.
class ChildServer : public Server {
 public:
  void Kill() override { child.reset(); }
  void Start() override;

  Child& process() { return *child; }
  [[nodiscard]] std::string log() const;

 protected:
  [[nodiscard]] virtual bool IsReady() const = 0;

  std::vector<std::string> command;
  std::optional<Child> child;
};

// address() is that of its HTTP API.
class SettleServer final : public ChildServer {
 public:
  explicit SettleServer(const std::vector<std::string>& flags = {});

  [[nodiscard]] std::string name_server() const;

 private:
  [[nodiscard]] bool IsReady() const override;
};

// `kind` and `settings` are as scripts/lock-server takes them.
class LockServer final : public ChildServer {
 public:
  explicit LockServer(const std::string& kind, const std::vector<std::string>& settings = {});

 private:
  [[nodiscard]] bool IsReady() const override;

  const bool is_redis_;
};

// `kind` is as scripts/database takes it.
class DatabaseServer final : public Server {
 public:
  explicit DatabaseServer(const std::string& kind);

  void Kill() override;
  void Start() override;

  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  std::optional<Child> minder_;
  std::string url_;
};

}  // namespace settle::test
