#pragma once

#include <functional>
#include <vector>

#include "base/thread_pool.h"
#include "client/network.h"
#include "client/send_job.h"

namespace settle::client {

// The second route for a producer's messages, and the thread that may block on it.
class Fallback {
 public:
  using Take = std::function<Status(const Message&)>;

  Fallback(Network& network, Take take);

  // Whether an earlier job of the same line came this way. It may also say so of a few others.
  [[nodiscard]] bool HasLineOf(const SendJob& job) const;

  // `done` gets kUnknownOutcome if some of the job may have been taken, or else kUnavailable.
  void Send(const JobPtr& job, std::function<void(const Status&)> done);

 private:
  [[nodiscard]] size_t BucketOf(const SendJob& job) const;
  [[nodiscard]] Status TakeAll(const SendJob& job) const;

  Take take_;
  std::vector<bool> lines_;  // By hash, so that memory is bounded.
  ThreadPool thread_;
};

}  // namespace settle::client
