#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"
#include "base/result.h"
#include "base/time.h"

namespace settle::client {

// A message that has been pulled.
struct Item {
  std::string_view record;  // For wire::ReadMessage().
  QueueOffset offset = 0;
  int32_t failures = 0;  // Here, beyond those that the record counts.
  bool finished = false;
};

// What one pull brought. Moving it leaves its items where they are.
struct Page {
  std::vector<char> bytes;
  std::vector<Item> items;
  QueueOffset next = 0;  // Where the following pull starts.

  // Copies `records`. With any `tags`, it skips the messages that have none of them: RocketMQ
  // compares only hashes. Fails with kCorrupt unless the offsets rise from `from` to below `next`.
  static Result<Page> Read(std::string_view records, QueueOffset from, QueueOffset next,
                           std::span<const std::string> tags);
};

// One queue's messages, from the oldest that is unfinished to the newest that has been pulled. Each
// is waiting, out, resting or finished. An item stays valid until it is finished.
class Window {
 public:
  // An ordered window lets nothing out while anything is out or resting.
  Window(QueueOffset start, bool ordered) : next_(start), ordered_(ordered) {}

  void Add(Page page);

  // Lets out the oldest that are waiting. Requires: HasWork().
  void Take(size_t at_most, std::vector<Item*>& into);

  // Each requires an item that is out.
  void Finish(Item* item);
  void PutBack(Item* item);
  void Rest(Item* item, MonoTime until);  // Requires: no earlier than the last.

  // Ends the rests that are over.
  void Wake(MonoTime now);

  [[nodiscard]] bool HasWork() const {
    return !waiting_.empty() && (!ordered_ || (out_ == 0 && resting_.empty()));
  }
  // Everything before this is finished.
  [[nodiscard]] QueueOffset committable() const {
    return pages_.empty() ? next_ : pages_.front().items[oldest_].offset;
  }
  [[nodiscard]] QueueOffset next() const { return next_; }
  [[nodiscard]] size_t out() const { return out_; }
  [[nodiscard]] size_t bytes() const { return bytes_; }

 private:
  void Queue(Item* item);

  std::deque<Page> pages_;     // None is empty.
  size_t oldest_ = 0;          // The first unfinished item of the first page.
  std::deque<Item*> waiting_;  // By offset.
  std::deque<std::pair<MonoTime, Item*>> resting_;
  QueueOffset next_;
  bool ordered_;
  size_t out_ = 0;
  size_t bytes_ = 0;
};

}  // namespace settle::client
