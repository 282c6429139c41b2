#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace settle {

using Task = std::function<void()>;

// The thread that owns a node's state.
class Loop {
 public:
  virtual ~Loop() = default;

  // Runs `task` on that thread, after whatever is running now. Thread-safe.
  virtual void Post(Task task) = 0;
};

// Somewhere to run work that blocks.
class Worker {
 public:
  virtual ~Worker() = default;

  // Runs `work` off the loop, then `done` on it. Work starts in the order given. A worker that is
  // shutting down may run neither, or only the first.
  virtual void Run(Task work, Task done) = 0;
};

// Worker::Run, passing what `work` returns to `done`.
template <typename Work, typename Done>
void RunThen(Worker& worker, Work work, Done done) {
  auto outcome = std::make_shared<std::optional<std::invoke_result_t<Work&>>>();
  worker.Run([outcome, work = std::move(work)]() mutable { outcome->emplace(work()); },
             [outcome, done = std::move(done)]() mutable { done(std::move(outcome->value())); });
}

}  // namespace settle
