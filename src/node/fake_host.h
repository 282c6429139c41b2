#pragma once

#include "base/fake_clock.h"
#include "node/node.h"

namespace settle::node {

// What a fake client needs of the place where its node runs.
class FakeHost {
 public:
  virtual ~FakeHost() = default;

  // Does one piece of work. Returns false if there is none, or the node has failed or ended.
  virtual bool Step() = 0;
  void RunUntilIdle() {
    while (Step()) {
    }
  }

  // Lets time pass, and ticks.
  virtual void Elapse(Duration time) = 0;

  [[nodiscard]] virtual bool running() const = 0;
  // Requires: running().
  [[nodiscard]] virtual Node& node() = 0;
  [[nodiscard]] const broker::State& state() { return node().ledger.state(); }
};

}  // namespace settle::node
