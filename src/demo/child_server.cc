#include "demo/child_server.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <random>
#include <utility>

#include "base/text.h"

namespace settle::demo {
namespace {

constexpr int kHttpPort = 9800;

std::vector<char*> EnvironmentWithoutSettings() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("SETTLE_")) kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

pid_t Spawn(std::vector<std::string> command, const std::filesystem::path& directory, int output) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const std::vector<char*> environment = EnvironmentWithoutSettings();
  const pid_t parent = ::getpid();

  const pid_t child = ::fork();
  if (child != 0) return child;
  // A group of its own keeps Ctrl-C from it, so that the demo can end it in good order.
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == parent && ::setpgid(0, 0) == 0 &&
      ::chdir(directory.c_str()) == 0 && ::dup2(output, STDOUT_FILENO) >= 0 &&
      ::dup2(output, STDERR_FILENO) >= 0) {
    ::execve(arguments[0], arguments.data(), environment.data());
  }
  ::_exit(EXIT_FAILURE);
}

}  // namespace

Result<std::string> ChildServer::Start() {
  constexpr int kTries = 10;
  std::random_device entropy;
  for (int tried = 0; tried < kTries; ++tried) {
    // These stay below the ports that the system gives to outgoing connections.
    const int offset = std::uniform_int_distribution(11'000, 21'000)(entropy);
    if (TryStart(offset)) return fmt::format("127.0.0.1:{}", kHttpPort + offset);
    Kill();
  }
  return Fail(Code::kUnavailable, "the demo's server did not start: {}", Trim(output_));
}

bool ChildServer::TryStart(int port_offset) {
  std::error_code fault;
  std::vector<std::string> command{std::filesystem::read_symlink("/proc/self/exe", fault), "serve",
                                   "--port-offset", std::to_string(port_offset)};
  command.insert(command.end(), flags_.begin(), flags_.end());
  std::array<int, 2> ends{};
  if (fault || ::pipe2(ends.data(), O_CLOEXEC) != 0) return false;
  pid_ = Spawn(std::move(command), directory_, ends[1]);
  ::close(ends[1]);

  output_.clear();
  for (char byte = 0; !output_.ends_with("\nready\n") && ::read(ends[0], &byte, 1) == 1;) {
    output_ += byte;
  }
  // The server ignores SIGPIPE, so the rest of its log is just dropped.
  ::close(ends[0]);
  return output_.ends_with("\nready\n");
}

void ChildServer::Kill() {
  if (pid_ < 0) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(std::exchange(pid_, -1), nullptr, 0);
}

}  // namespace settle::demo
