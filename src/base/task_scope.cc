#include "base/task_scope.h"

namespace settle {

void TaskScope::Post(Task task) {
  loop_.Post([shared = shared_, task = std::move(task)] {
    if (!shared->ended) task();
  });
}

void TaskScope::End(Task done) {
  shared_->ended = true;
  shared_->when_idle = [&loop = loop_, done = std::move(done)] { loop.Post(done); };
  if (shared_->jobs == 0) std::exchange(shared_->when_idle, nullptr)();
}

void TaskScope::LentWorker::Run(Task work, Task done) {
  if (shared_->ended) return;
  ++shared_->jobs;
  worker_.Run(
      [shared = shared_, work = std::move(work)] {
        if (!shared->ended) work();
      },
      [shared = shared_, done = std::move(done)] {
        --shared->jobs;
        if (!shared->ended) return done();
        if (shared->jobs == 0) std::exchange(shared->when_idle, nullptr)();
      });
}

}  // namespace settle
