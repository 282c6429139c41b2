#include "support/servers.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iostream>
#include <iterator>

#include "support/await.h"

namespace settle::test {
namespace {

constexpr int kApiPort = 9800;
constexpr int kNameServerPort = 9876;
constexpr std::array kSettlePorts{8081, kApiPort, kNameServerPort, 10909, 10911};

constexpr const char* kDatabaseScript = SETTLE_SCRIPTS "/database";

}  // namespace

void ChildServer::Start() {
  std::filesystem::remove(directory() / "log");
  child.emplace(command, Child::Options{.log = directory() / "log"});
  const bool started = Await([&] { return IsReady() || !child->running(); }) && child->running();
  if (!started) std::cerr << command[0] << " did not start:\n" << log();
  SETTLE_CHECK(started);
}

std::string ChildServer::log() const {
  std::ifstream file(directory() / "log");
  return {std::istreambuf_iterator(file), {}};
}

SettleServer::SettleServer(const std::vector<std::string>& flags) {
  const auto offset = [this] { return own_port - kApiPort; };
  do {
    own_port = FreePort();
  } while (!std::ranges::all_of(kSettlePorts, [&](int usual) { return IsFree(usual + offset()); }));
  command = {SETTLE_PROGRAM,       "serve",         "--data",
             directory() / "data", "--port-offset", std::to_string(offset())};
  command.insert(command.end(), flags.begin(), flags.end());
  Start();
}

std::string SettleServer::name_server() const {
  return Loopback(own_port - kApiPort + kNameServerPort);
}

bool SettleServer::IsReady() const { return log().find("\nready\n") != std::string::npos; }

LockServer::LockServer(const std::string& kind, const std::vector<std::string>& settings)
    : is_redis_(kind == "redis") {
  own_port = FreePort();
  command = {"env",
             "JAVA_OPTIONS=-Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1",
             std::string(SETTLE_SCRIPTS) + "/lock-server",
             kind,
             directory(),
             std::to_string(own_port)};
  command.insert(command.end(), settings.begin(), settings.end());
  Start();
}

// Both listen before they serve, and ZooKeeper never answers a client that comes in between.
bool LockServer::IsReady() const {
  const std::string_view question = is_redis_ ? "PING\r\n" : "srvr";
  const int socket = ConnectTo(own_port);
  std::array<char, 64> bytes{};
  pollfd readable{socket, POLLIN};
  if (::send(socket, question.data(), question.size(), MSG_NOSIGNAL) > 0 &&
      ::poll(&readable, 1, 1000) == 1) {
    ::recv(socket, bytes.data(), bytes.size() - 1, 0);
  }
  ::close(socket);
  const std::string_view answer = bytes.data();
  return answer.starts_with("+PONG") || answer.starts_with("-NOAUTH") ||
         answer.starts_with("Zookeeper version");
}

// The server puts itself in the background, so a shell stays behind to end it.
DatabaseServer::DatabaseServer(const std::string& kind) {
  minder_.emplace(
      std::vector<std::string>{"bash", "-c",
                               R"(trap '"$0" kill "$2"' EXIT; "$0" start "$1" "$2" && read -r)",
                               kDatabaseScript, kind, directory()},
      Child::Options{.last_signal = 0});
  url_ = minder_->ReadLine();
  SETTLE_CHECK(!url_.empty());
  own_port = std::stoi(url_.substr(url_.rfind(':') + 1));
}

void DatabaseServer::Kill() {
  SETTLE_CHECK(Child({kDatabaseScript, "kill", directory()}).Wait() == 0);
}

void DatabaseServer::Start() {
  SETTLE_CHECK(Child({kDatabaseScript, "restart", directory()}).Wait() == 0);
}

}  // namespace settle::test
