#include "client/intake.h"

#include <utility>

namespace settle::client {

Status Intake::Admit(JobPtr job, bool may_wait) {
  JobPtr finished;  // Outlives the lock.
  std::unique_lock lock(mutex_);
  if (closed_) return Fail(Code::kUnavailable, "the producer is stopping");
  const auto has_room = [&] { return bytes_ < (may_wait ? max_bytes_ : 2 * max_bytes_); };
  if (!has_room() && !(may_wait && room_.wait_for(lock, timeout_, has_room))) {
    return Fail(Code::kUnavailable, "unfinished sends hold {} bytes, and max_pending_bytes is {}",
                bytes_, max_bytes_);
  }
  bytes_ += job->bytes;
  ++unfinished_.back();
  job->epoch = oldest_epoch_ + unfinished_.size() - 1;
  admitted_.push_back(std::move(job));
  const bool is_first = admitted_.size() == 1;
  if (!finished_.empty()) {
    finished = std::move(finished_.front());
    finished_.pop_front();
    finished_bytes_ -= finished->bytes;
  }
  lock.unlock();
  if (is_first) wake_();
  return {};
}

void Intake::TakeAll(std::vector<JobPtr>& jobs) {
  const std::lock_guard lock(mutex_);
  admitted_.swap(jobs);
}

void Intake::OnFinished(const JobPtr& job) {
  const std::lock_guard lock(mutex_);
  bytes_ -= job->bytes;
  if (finished_bytes_ + job->bytes <= max_bytes_ / 16) {
    finished_.push_back(job);
    finished_bytes_ += job->bytes;
  }
  // Waking a sender for each message that finishes would cost more than sending it.
  if (bytes_ <= max_bytes_ - max_bytes_ / 8) room_.notify_all();
  --unfinished_[job->epoch - oldest_epoch_];
  while (unfinished_.size() > 1 && unfinished_.front() == 0) {
    unfinished_.pop_front();
    ++oldest_epoch_;
    flushed_.notify_all();
  }
}

void Intake::DropFinished() {
  const std::lock_guard lock(mutex_);
  finished_.clear();
  finished_bytes_ = 0;
}

void Intake::Flush() {
  std::unique_lock lock(mutex_);
  if (bytes_ == 0) return;
  const uint64_t next_epoch = oldest_epoch_ + unfinished_.size();
  unfinished_.push_back(0);
  flushed_.wait(lock, [&] { return oldest_epoch_ >= next_epoch; });
}

void Intake::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
}

}  // namespace settle::client
