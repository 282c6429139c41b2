#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "base/tasks.h"
#include "client/send_job.h"

namespace settle::client {

// Hands jobs from the program's threads to the network's, many at a time, and bounds the memory of
// those that are unfinished. Thread-safe.
class Intake {
 public:
  // `wake` is called when there is something to take, and there was nothing.
  Intake(size_t max_bytes, Duration timeout, Task wake)
      : max_bytes_(max_bytes), timeout_(timeout), wake_(std::move(wake)) {}

  // Fails with kUnavailable if there is no room in time. A caller that may not wait, because it is
  // the one that makes room, can go up to twice the limit.
  Status Admit(JobPtr job, bool may_wait);

  // Swaps all that has been admitted for `jobs`, which must be empty.
  void TakeAll(std::vector<JobPtr>& jobs);

  // The job is kept for a later Admit() to destroy, until DropFinished(). An allocator is far
  // faster when the thread that took the memory frees it.
  void OnFinished(const JobPtr& job);
  void DropFinished();

  // Waits for the jobs that have been admitted so far.
  void Flush();
  // Admits no more.
  void Close();

 private:
  size_t max_bytes_;
  Duration timeout_;
  Task wake_;

  std::mutex mutex_;
  std::condition_variable room_;
  std::condition_variable flushed_;
  std::vector<JobPtr> admitted_;
  size_t bytes_ = 0;
  std::deque<JobPtr> finished_;
  size_t finished_bytes_ = 0;
  bool closed_ = false;
  // Each Flush() starts an epoch. These count the unfinished jobs of each, from the oldest on.
  std::deque<size_t> unfinished_{0};
  uint64_t oldest_epoch_ = 0;
};

}  // namespace settle::client
