#include "node/fake_machine.h"

#include <algorithm>
#include <array>

#include "base/check.h"
#include "base/fake_tasks.h"
#include "base/logging.h"
#include "store/fake_database.h"

namespace settle::node {

struct FakeMachine::Process {
  explicit Process(Disk& disk) : databases(disk) {}

  store::FakeDatabaseEngine databases;
  FakeLoop loop;
  FakeWorker log_writer{loop};
  FakeWorker readers{loop};
  FakeWorker maintenance{loop};
  FakeWorker cleaner{loop};
  std::unique_ptr<Node> node;
};

Config TinyConfig(uint64_t seed) {
  return {.store = {.new_log_id = seed,
                    .segment_bytes = 32 * kKiB,
                    .reserve_bytes = 512 * kKiB,
                    .ballast_bytes = 128 * kKiB,
                    .zero_ahead_bytes = 8 * kKiB,
                    .tail_bytes = 128 * kKiB,
                    .key_buckets = 4,
                    .checkpoint_log_bytes = 96 * kKiB,
                    .checkpoint_messages = 200,
                    .checkpoint_table_bytes = 16 * kKiB}};
}

FakeMachine::FakeMachine(uint64_t seed) : config(TinyConfig(seed)), disk(seed), random_(seed) {
  SetLogThreshold(Severity::kNothing);
}

FakeMachine::~FakeMachine() = default;

Status FakeMachine::Start() {
  SETTLE_CHECK(process_ == nullptr);
  failure.reset();
  auto process = std::make_unique<Process>(disk);
  const store::Machine machine{disk,
                               process->databases,
                               process->loop,
                               process->log_writer,
                               process->readers,
                               process->maintenance,
                               process->cleaner};
  SETTLE_ASSIGN(process->node,
                Node::Open(machine, clock, config, [this](const Error& why) { failure = why; }));
  process_ = std::move(process);
  return {};
}

void FakeMachine::Kill() { process_.reset(); }

void FakeMachine::Stop() {
  bool closed = false;
  node().Close([&closed] { closed = true; });
  while (!closed && Step()) {
  }
  SETTLE_CHECK(closed || failure);
  Kill();
}

bool FakeMachine::RecoversSameState() {
  const std::string before = state().Save();
  Kill();
  return Start() && state().Save() == before;
}

bool FakeMachine::Step() {
  if (!running()) return false;
  const std::array<FakeWorker*, 4> workers = {&process_->log_writer, &process_->readers,
                                              &process_->maintenance, &process_->cleaner};
  const auto run = [&](size_t thread) {
    if (thread == workers.size()) return process_->loop.RunOne();
    return (thread != 0 || !disk_stalled) && workers.at(thread)->RunOne();
  };
  std::array<size_t, 5> threads = {0, 1, 2, 3, 4};
  std::ranges::shuffle(threads, random_);
  return std::ranges::any_of(threads, run);
}

void FakeMachine::Elapse(Duration time) {
  clock.Advance(time);
  node().Tick();
}

void FakeMachine::Pass(Duration time, Duration step) {
  for (; time > 0ms && running(); time -= step) {
    Elapse(std::min(time, step));
    RunUntilIdle();
  }
}

Node& FakeMachine::node() { return *process_->node; }
Loop& FakeMachine::loop() { return process_->loop; }

int FakeMachine::CountLogFiles(std::string_view suffix) {
  return static_cast<int>(
      std::ranges::count_if(disk.List(store::Segments::kDirectory).value(),
                            [suffix](const std::string& name) { return name.ends_with(suffix); }));
}

}  // namespace settle::node
