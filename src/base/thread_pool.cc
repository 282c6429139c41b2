#include "base/thread_pool.h"

#include <pthread.h>

namespace settle {

ThreadPool::ThreadPool(Loop& loop, const char* name, int threads, std::chrono::microseconds linger)
    : loop_(loop), linger_(linger) {
  for (int i = 0; i < threads; ++i) {
    pthread_setname_np(threads_.emplace_back([this] { Serve(); }).native_handle(), name);
  }
}

void ThreadPool::Run(Task work, Task done) {
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back({std::move(work), std::move(done)});
  }
  wake_.notify_one();
}

void ThreadPool::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  threads_.clear();
  jobs_.clear();
}

void ThreadPool::Serve() {
  using Steady = std::chrono::steady_clock;
  bool is_brisk = false;
  while (true) {
    const Steady::time_point soon = Steady::now() + linger_;
    std::unique_lock lock(mutex_);
    while (is_brisk && jobs_.empty() && Steady::now() < soon) {
      lock.unlock();
      std::this_thread::yield();
      lock.lock();
    }
    wake_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    const Steady::time_point began = Steady::now();

    job.work();
    is_brisk = began < soon && Steady::now() < began + 2 * linger_;
    job.work = nullptr;  // So that what it captured is freed here, before `done` runs.
    loop_.Post(std::move(job.done));
  }
}

}  // namespace settle
