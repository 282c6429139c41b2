#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace settle::once {

// Monotonic, and unlike steady_clock it counts the time that the machine spends suspended.
struct BootClock {
  using Time = std::chrono::time_point<BootClock, std::chrono::steady_clock::duration>;
  static Time Now();
};

// Runs tasks at their times, on threads that take no signals. Thread-safe. Destruction waits for
// the tasks that are running and drops the rest.
class Schedule {
 public:
  using Ticket = std::pair<BootClock::Time, uint64_t>;

  explicit Schedule(int threads);
  ~Schedule();

  Ticket At(BootClock::Time time, std::function<void()> task);

  // Does nothing if the task has begun.
  void Cancel(const Ticket& ticket);

 private:
  void Serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Ticket, std::function<void()>> tasks_;
  uint64_t last_number_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace settle::once
