#include "client/stock.h"

namespace settle::client {
namespace {

bool HasWork(const Shelf& shelf) {
  return !shelf.closed && shelf.window.HasWork() &&
         (shelf.open_until == MonoTime::max() || SystemClock().Mono() < shelf.open_until);
}

}  // namespace

bool Stock::Take(Batch& batch, size_t at_most, std::optional<MonoTime> deadline) {
  std::unique_lock lock(mutex_);
  const auto is_over = [&] { return closed_ || TakeListed(batch, at_most); };
  if (!deadline) {
    work_.wait(lock, is_over);
  } else if (!work_.wait_until(lock, *deadline, is_over)) {
    return false;
  }
  if (closed_) return false;
  Offer(batch.shelf, lock);
  return true;
}

void Stock::Shorten(Batch& batch, size_t count) {
  Edit(batch.shelf, [&](Shelf& shelf) {
    for (; batch.items.size() > count; batch.items.pop_back()) {
      shelf.window.PutBack(batch.items.back());
    }
  });
}

void Stock::Finish(Batch& batch, bool succeeded) {
  Edit(batch.shelf, [&](Shelf& shelf) {
    for (Item* item : batch.items) {
      succeeded ? shelf.window.Finish(item) : shelf.failed.push_back(item);
    }
    const bool has_room = shelf.window.bytes() < shelf.alert_below_bytes;
    if (has_room) shelf.alert_below_bytes = 0;
    if (!silent_ && (!succeeded || has_room || shelf.closed)) shelf.alert();
  });
  batch.items.clear();
  batch.shelf.reset();
}

void Stock::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  work_.notify_all();
}

bool Stock::closed() {
  const std::lock_guard lock(mutex_);
  return closed_;
}

void Stock::Silence() {
  const std::lock_guard lock(mutex_);
  silent_ = true;
  listed_.clear();
}

void Stock::Offer(const std::shared_ptr<Shelf>& shelf, std::unique_lock<std::mutex>& lock) {
  if (shelf->closed && std::exchange(shelf->listed, false)) std::erase(listed_, shelf);
  if (!shelf->listed && HasWork(*shelf)) {
    shelf->listed = true;
    listed_.push_back(shelf);
  }
  if (listed_.empty()) return;
  lock.unlock();
  work_.notify_one();
}

bool Stock::TakeListed(Batch& batch, size_t at_most) {
  while (!listed_.empty()) {
    std::shared_ptr<Shelf> shelf = std::move(listed_.front());
    listed_.pop_front();
    shelf->listed = false;
    if (!HasWork(*shelf)) continue;
    shelf->window.Take(at_most, batch.items);
    batch.shelf = std::move(shelf);
    return true;
  }
  return false;
}

}  // namespace settle::client
