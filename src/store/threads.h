#pragma once

#include "base/thread_pool.h"
#include "store/options.h"

namespace settle::store {

// The real threads of a store.
struct Threads {
  explicit Threads(Loop& owner) : loop(owner) {}

  Machine With(Disk& disk, DatabaseEngine& databases) {
    return {disk, databases, loop, log_writer, readers, maintenance, cleaner};
  }

  // Comes before the store is destroyed.
  void Stop() {
    for (ThreadPool* threads : {&log_writer, &readers, &maintenance, &cleaner}) threads->Stop();
  }

  Loop& loop;
  // Waking it, and its core, would take a third of the time of a send that comes alone.
  ThreadPool log_writer{loop, "log-writer", 1, std::chrono::microseconds(250)};
  ThreadPool readers{loop, "reader", 3};
  ThreadPool maintenance{loop, "maintenance", 1};
  ThreadPool cleaner{loop, "cleaner", 1};
};

}  // namespace settle::store
