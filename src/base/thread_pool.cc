#include "base/thread_pool.h"

#include <pthread.h>

namespace settle {

ThreadPool::ThreadPool(Loop& loop, const char* name, int threads) : loop_(loop) {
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
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();

    job.work();
    job.work = nullptr;  // So that what it captured is freed here, before `done` runs.
    loop_.Post(std::move(job.done));
  }
}

}  // namespace settle
