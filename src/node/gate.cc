#include "node/gate.h"

namespace settle::node {

void Gate::After(Task task) {
  if (waiting_.empty() && Admits(Now())) return task();
  waiting_.push_back({Now(), std::move(task)});
}

void Gate::Advance(Position committed) {
  committed_ = committed;
  while (!waiting_.empty() && Admits(waiting_.front().ticket)) {
    const Task task = std::move(waiting_.front().task);
    waiting_.pop_front();
    task();
  }
}

}  // namespace settle::node
