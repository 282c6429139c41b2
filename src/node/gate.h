#pragma once

#include <deque>

#include "base/ids.h"
#include "base/tasks.h"
#include "store/log.h"

namespace settle::node {

// The state runs ahead of the disk, so that each request is judged against those before it. The
// gate holds back every effect until all that it was judged against has committed.
class Gate {
 public:
  // Stands for everything appended up to some moment. All the records of one batch share one.
  using Ticket = Position;

  explicit Gate(const store::Log& log) : log_(log), committed_(log.durable()) {}

  [[nodiscard]] Ticket Now() const { return log_.horizon(); }
  [[nodiscard]] bool Admits(Ticket ticket) const { return ticket <= committed_; }

  // Every record before this has committed.
  [[nodiscard]] Position committed() const { return committed_; }

  // Runs `task` once everything appended so far has committed, which may be at once. Tasks that
  // wait run in order. If the disk fails, they never run.
  void After(Task task);

  // Makes a callback that waits in that way before it passes its argument on to `done`.
  template <typename Done>
  auto Behind(Done done) {
    return [this, done = std::move(done)](auto outcome) {
      After([done, outcome = std::move(outcome)]() mutable { done(std::move(outcome)); });
    };
  }

  void Advance(Position committed);

 private:
  struct Waiting {
    Ticket ticket;
    Task task;
  };

  const store::Log& log_;
  Position committed_;
  std::deque<Waiting> waiting_;
};

}  // namespace settle::node
