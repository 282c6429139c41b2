#pragma once

#include <memory>

#include "base/tasks.h"
#include "base/time.h"

namespace boost::asio {
class io_context;
}

namespace settle::net {

// One thread's sockets, timers and tasks. Only Post() and Stop() are thread-safe.
class EventLoop final : public Loop {
 public:
  EventLoop();
  ~EventLoop() override;

  // Runs until Stop(). It may be called again afterwards.
  void Run();
  void Stop();

  void Post(Task task) override;

  // Runs `task` each `period`, for as long as the loop exists.
  void Every(Duration period, Task task);

  // Runs `task` on the first SIGTERM or SIGINT. A second one ends the process.
  void OnTermination(Task task);

  // Runs `task` on each SIGHUP.
  void OnHangUp(Task task);

  // For the rest of this room. Asio stays out of headers, because it is slow to compile.
  boost::asio::io_context& context();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace settle::net
