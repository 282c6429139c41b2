#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "base/tasks.h"

namespace settle {

// A Worker on real threads.
class ThreadPool final : public Worker {
 public:
  // `name` shows in top and perf, and is at most 15 characters. `loop` must outlive the pool.
  // A thread stays awake for `linger` after a job that came that soon, and took under twice that.
  ThreadPool(Loop& loop, const char* name, int threads, std::chrono::microseconds linger = {});
  ~ThreadPool() override { Stop(); }

  void Run(Task work, Task done) override;

  // Waits for the work that has started, and drops the rest.
  void Stop();

 private:
  struct Job {
    Task work;
    Task done;
  };

  void Serve();

  Loop& loop_;
  std::chrono::microseconds linger_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Job> jobs_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace settle
