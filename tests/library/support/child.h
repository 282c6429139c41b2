#pragma once

#include <sys/types.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

namespace settle::test {

// A process that a test starts. Its input ends, and it gets `last_signal`, when this is destroyed
// or the test dies. Start it on a thread that outlives it.
class Child {
 public:
  struct Options {
    std::filesystem::path log;  // Takes all its output. Without one, ReadLine() gives stdout.
    int last_signal = SIGKILL;
  };

  explicit Child(const std::vector<std::string>& command) : Child(command, {{}, SIGKILL}) {}
  Child(const std::vector<std::string>& command, const Options& options);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  void Signal(int signal) const;
  // Returns once every thread has stopped. SIGCONT resumes it.
  void Pause() const;

  bool running();
  // Its exit status, or 128 plus the signal that ended it.
  int Wait();

  // Without the newline. Empty once there are no more.
  std::string ReadLine();
  void WriteLine(const std::string& line) const;

 private:
  bool Reap(int flags);

  const int last_signal_;
  pid_t pid_;
  int status_ = -1;
  std::FILE* talk_;
};

}  // namespace settle::test
