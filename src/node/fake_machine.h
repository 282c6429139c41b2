#pragma once

#include <memory>
#include <optional>
#include <random>

#include "base/fake_clock.h"
#include "base/fake_disk.h"
#include "node/fake_host.h"

namespace settle::node {

// The store's sizes are so small that a few messages meet every boundary.
Config TinyConfig(uint64_t seed);

// A real node on a fake disk and clock, with no threads. Nothing happens until it is told to run,
// and then the seed picks the order of what would be concurrent.
class FakeMachine final : public FakeHost {
 public:
  explicit FakeMachine(uint64_t seed = 1);
  ~FakeMachine() override;

  // Starts a process with the present `config`.
  Status Start();
  // Ends the process at once. The page cache survives, until disk.CutPower().
  void Kill();
  // Ends it as SIGTERM does.
  void Stop();
  // Kills it and starts it again. False if it does not start, or its state has changed.
  [[nodiscard]] bool RecoversSameState();

  bool Step() override;
  void Elapse(Duration time) override;

  // Lets time pass, in ticks of `step`, and runs until idle after each.
  void Pass(Duration time, Duration step = 250ms);

  [[nodiscard]] bool running() const override { return process_ != nullptr && !failure; }
  [[nodiscard]] Node& node() override;
  [[nodiscard]] Loop& loop();

  // How many of the log's files have this suffix.
  int CountLogFiles(std::string_view suffix);

  Config config;
  FakeDisk disk;
  FakeClock clock;
  bool disk_stalled = false;     // The log's writes wait while this is set.
  std::optional<Error> failure;  // Why the process has stopped by itself.

 private:
  struct Process;

  std::mt19937_64 random_;
  std::unique_ptr<Process> process_;
};

}  // namespace settle::node
