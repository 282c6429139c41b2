#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "outbox/config.h"
#include "outbox/node_link.h"
#include "outbox/poller.h"
#include "outbox/session.h"

namespace settle::outbox {

// Keeps one source flowing: connects, polls, tries again whatever goes wrong, and says how it is.
class Relay {
 public:
  Relay(Loop& loop, node::Sources& sources, Config config);

  // Blocks until told to stop.
  void Run(std::stop_token stop);

  // As NodeLink::Cut().
  void Abandon() { node_.Cut(); }

 private:
  Status RunSession();
  Result<Session> Connect();

  // Logs what has changed, and tells the node now and then.
  void Note(const Status& outcome, const Poller* poller);

  // Returns whether to go on.
  bool Sleep(Duration time);

  Config config_;
  NodeLink node_;
  std::stop_token stop_;
  std::mutex mutex_;
  std::condition_variable_any woken_;

  node::SourceStatus status_;
  std::optional<WallTime> oldest_;
  Duration back_off_{};
  int refusals_ = 0;  // By another relay's lock, since this one last had it.
  Instant reported_at_;
  std::string logged_error_;
  Instant logged_at_ = Stopwatch::now() - 1h;
};

}  // namespace settle::outbox
