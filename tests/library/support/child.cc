#include "support/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "base/check.h"

namespace settle::test {

Child::Child(const std::vector<std::string>& command, const Options& options)
    : last_signal_(options.last_signal) {
  std::vector<char*> words(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) words[i] = const_cast<char*>(command[i].c_str());
  std::array<int, 2> ends{};
  SETTLE_CHECK(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
  pid_ = ::fork();
  SETTLE_CHECK(pid_ >= 0);
  if (pid_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, last_signal_);
    ::dup2(ends[1], STDIN_FILENO);
    ::dup2(ends[1], STDOUT_FILENO);
    if (!options.log.empty()) {
      ::dup2(::creat(options.log.c_str(), 0644), STDOUT_FILENO);
      ::dup2(STDOUT_FILENO, STDERR_FILENO);
    }
    ::execvp(words[0], words.data());
    ::_exit(127);
  }
  ::close(ends[1]);
  talk_ = ::fdopen(ends[0], "r");
}

Child::~Child() {
  Signal(last_signal_);
  std::fclose(talk_);
  Wait();
}

void Child::Signal(int signal) const {
  if (status_ < 0) ::kill(pid_, signal);
}

void Child::Pause() const {
  Signal(SIGSTOP);
  siginfo_t ignored{};
  SETTLE_CHECK(::waitid(P_PID, pid_, &ignored, WSTOPPED) == 0);
}

bool Child::running() { return !Reap(WNOHANG); }

int Child::Wait() {
  SETTLE_CHECK(Reap(0));
  return status_;
}

bool Child::Reap(int flags) {
  if (int status = 0; status_ < 0 && ::waitpid(pid_, &status, flags) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_ >= 0;
}

std::string Child::ReadLine() {
  std::string line;
  for (int next = 0; (next = std::fgetc(talk_)) != EOF && next != '\n';) {
    line += static_cast<char>(next);
  }
  return line;
}

void Child::WriteLine(const std::string& line) const {
  ::send(::fileno(talk_), (line + '\n').c_str(), line.size() + 1, MSG_NOSIGNAL);
}

}  // namespace settle::test
