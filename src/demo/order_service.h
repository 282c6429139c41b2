#pragma once

#include <atomic>
#include <memory>
#include <set>
#include <string>
#include <thread>

#include "base/result.h"
#include "net/stream_pool.h"
#include "settle/database.h"
#include "settle/inbox.h"

namespace settle::demo {

// A flaky web service, on a thread of its own, that marks orders as paid. Its first try at some
// orders fails, and at others succeeds but reports a failure.
class OrderService {
 public:
  explicit OrderService(Database orders) : orders_(std::move(orders)) {}
  ~OrderService();

  // Gives its URL.
  Result<std::string> Start();

  [[nodiscard]] int failures() const { return failures_; }
  [[nodiscard]] int repeats() const { return repeats_; }  // That the inbox stopped.

 private:
  class Connection;

  Status Handle(const InboxKey& key, std::string_view body);

  Database orders_;
  std::set<int64_t> seen_;
  std::atomic<int> failures_ = 0;
  std::atomic<int> repeats_ = 0;
  net::EventLoop loop_;
  net::StreamPool streams_{loop_, {}};
  std::unique_ptr<net::Listener> listener_;
  std::jthread thread_;
};

}  // namespace settle::demo
