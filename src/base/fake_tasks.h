#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "base/tasks.h"

namespace settle {

// A Loop that runs only when told to.
class FakeLoop final : public Loop {
 public:
  void Post(Task task) override { tasks_.push_back(std::move(task)); }

  // Returns whether there was anything to run.
  bool RunOne() {
    if (tasks_.empty()) return false;
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    task();
    return true;
  }

  void RunAll() {
    while (RunOne()) {
    }
  }

 private:
  std::deque<Task> tasks_;
};

// A Loop that other threads can post to.
class BlockingLoop final : public Loop {
 public:
  void Post(Task task) override {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    posted_.notify_one();
  }

  // Waits for so many tasks, and runs them.
  void RunNext(int count) {
    for (; count > 0; --count) {
      std::unique_lock lock(mutex_);
      posted_.wait(lock, [this] { return !tasks_.empty(); });
      const Task task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
    }
  }

 private:
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<Task> tasks_;
};

// A Worker with no thread, so that a test chooses when each job happens.
class FakeWorker final : public Worker {
 public:
  explicit FakeWorker(Loop& loop) : loop_(loop) {}

  void Run(Task work, Task done) override {
    jobs_.Post([this, work = std::move(work), done = std::move(done)] {
      work();
      loop_.Post(done);
    });
  }

  // Does the oldest job and posts its completion. Returns whether there was one.
  bool RunOne() { return jobs_.RunOne(); }

 private:
  Loop& loop_;
  FakeLoop jobs_;
};

}  // namespace settle
