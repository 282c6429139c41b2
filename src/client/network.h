#pragma once

#include <optional>
#include <thread>
#include <utility>

#include "base/address.h"
#include "base/tasks.h"
#include "base/thread_pool.h"
#include "base/time.h"
#include "net/event_loop.h"
#include "sdk/dialer.h"

namespace settle::client {

// The thread that owns all of one producer's or consumer's connections, and nearly all its state.
// Unless a class in this room says otherwise, only that thread may use it.
class Network {
 public:
  Network(Duration timeout, sdk::Security security)
      : dialer_(loop_, clock_, timeout, std::move(security)) {}
  ~Network() { Stop(); }

  // For other threads. Nothing runs after Stop() has returned.
  void Start();
  void Stop();

  // Thread-safe.
  void Post(Task task) { loop_.Post(std::move(task)); }
  [[nodiscard]] bool IsThisThread() const;
  [[nodiscard]] const Clock& clock() const { return clock_; }
  [[nodiscard]] MonoTime Now() const { return clock_.Mono(); }

  // Looks a name up afresh each time, on another thread.
  void Dial(const HostPort& server, sdk::Dialer::Done done);

  [[nodiscard]] net::EventLoop& loop() { return loop_; }

 private:
  SystemClock clock_;
  net::EventLoop loop_;
  sdk::Dialer dialer_;
  std::optional<ThreadPool> resolver_;  // Started for the first name.
  std::thread thread_;
};

}  // namespace settle::client
