#pragma once

#include <future>
#include <memory>
#include <thread>
#include <vector>

#include "base/tasks.h"
#include "outbox/config.h"

namespace settle::node {
class Sources;
}

namespace settle::outbox {

class Relay;

// Runs a relay for each source, on a thread of its own. Use it on the loop's thread. The loop and
// the node must outlive it.
class Relays {
 public:
  Relays(Loop& loop, node::Sources& sources) : loop_(loop), sources_(sources) {}
  Relays(const Relays&) = delete;
  Relays& operator=(const Relays&) = delete;
  ~Relays();

  void Start(Config config);

  // Gives the relays a second to finish what they have begun, then runs `done` on the loop. One
  // that is stuck in its database is left behind, and never reaches the node again.
  void Stop(Task done);

 private:
  struct Running {
    std::shared_ptr<Relay> relay;
    std::future<void> finished;
    std::jthread thread;
  };

  void End(Duration grace);

  Loop& loop_;
  node::Sources& sources_;
  std::vector<Running> running_;
  std::jthread stopper_;
};

}  // namespace settle::outbox
