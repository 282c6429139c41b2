#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/tasks.h"
#include "client/window.h"

namespace settle::client {

// One queue's place in the Stock, whose mutex guards all that is not const.
struct Shelf {
  const std::string broker;
  // Is called, under the mutex, when something below needs the network thread.
  const Task alert;

  Window window;
  std::vector<Item*> failed;              // Still out.
  size_t alert_below_bytes = 0;           // Set while pulling waits for room.
  MonoTime open_until = MonoTime::max();  // When the lock on the queue may run out.
  bool closed = false;                    // It lets no more out, and alerts once all are back.
  bool listed = false;                    // For the Stock.
};

// Items of one shelf, which are out.
struct Batch {
  std::shared_ptr<Shelf> shelf;
  std::vector<Item*> items;
};

// Where the network thread puts messages, and the program's threads take them. Thread-safe.
class Stock {
 public:
  // Runs change(Shelf&) under the mutex.
  template <typename Change>
  void Edit(const std::shared_ptr<Shelf>& shelf, Change change) {
    std::unique_lock lock(mutex_);
    change(*shelf);
    Offer(shelf, lock);
  }

  // Fills `batch` from the shelves in turn. Returns false at the deadline, or once closed.
  bool Take(Batch& batch, size_t at_most, std::optional<MonoTime> deadline);

  // Puts back all but the first `count`, as if they had not been taken.
  void Shorten(Batch& batch, size_t count);

  // Empties the batch.
  void Finish(Batch& batch, bool succeeded);

  // Lets nothing more be taken.
  void Close();
  [[nodiscard]] bool closed();

  // No shelf's alert is called after this.
  void Silence();

 private:
  // Lists the shelf if it has work, and may unlock.
  void Offer(const std::shared_ptr<Shelf>& shelf, std::unique_lock<std::mutex>& lock);
  bool TakeListed(Batch& batch, size_t at_most);

  std::mutex mutex_;
  std::condition_variable work_;
  std::deque<std::shared_ptr<Shelf>> listed_;  // All that have work, and some that no longer do.
  bool closed_ = false;
  bool silent_ = false;
};

}  // namespace settle::client
