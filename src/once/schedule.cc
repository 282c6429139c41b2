#include "once/schedule.h"

#include <algorithm>
#include <ctime>

#include "base/time.h"
#include "once/signals.h"

namespace settle::once {

BootClock::Time BootClock::Now() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return Time(std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec));
}

Schedule::Schedule(int threads) {
  const SignalsBlocked blocked;
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Serve(); });
}

Schedule::~Schedule() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  threads_.clear();
}

Schedule::Ticket Schedule::At(BootClock::Time time, std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  const auto added = tasks_.emplace(Ticket(time, ++last_number_), std::move(task)).first;
  if (added == tasks_.begin()) changed_.notify_one();
  return added->first;
}

void Schedule::Cancel(const Ticket& ticket) {
  const std::lock_guard lock(mutex_);
  tasks_.erase(ticket);
}

void Schedule::Serve() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    if (tasks_.empty()) {
      changed_.wait(lock);
    } else if (const auto left = tasks_.begin()->first.first - BootClock::Now(); left > 0s) {
      // In slices, because a wait does not count the time spent suspended.
      changed_.wait_for(lock, std::min<std::chrono::nanoseconds>(left, 1s));
    } else {
      auto due = tasks_.extract(tasks_.begin());
      changed_.notify_one();  // Another thread takes over the watch.
      lock.unlock();
      due.mapped()();
      due = {};
      lock.lock();
    }
  }
}

}  // namespace settle::once
