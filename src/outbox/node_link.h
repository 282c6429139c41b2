#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "base/tasks.h"
#include "node/sources.h"

namespace settle::outbox {

// What the node will say.
template <typename T>
class Answer {
 public:
  // Any thread may call the result, once.
  auto Giver() const {
    return [slot = slot_](T value) {
      const std::lock_guard lock(slot->mutex);
      slot->value = std::move(value);
      slot->given.notify_one();
    };
  }

  T Await() {
    std::unique_lock lock(slot_->mutex);
    slot_->given.wait(lock, [this] { return slot_->value.has_value(); });
    return std::move(*slot_->value);
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::condition_variable given;
    std::optional<T> value;
  };

  std::shared_ptr<Slot> slot_ = std::make_shared<Slot>();
};

// node::Sources for one source, from its relay's thread. A method with a result waits for it.
class NodeLink {
 public:
  using Fates = Result<std::vector<broker::RowFate>>;
  using WriteBacks = node::Sources::WriteBacks;

  NodeLink(Loop& loop, node::Sources& sources, broker::SourceConfig config)
      : loop_(&loop), sources_(sources), config_(std::move(config)) {}

  // The rest, but for Report(), require that this has succeeded.
  Status Open();

  Answer<Fates> Relay(std::vector<broker::SourceRow> rows);
  Result<WriteBacks> ListWriteBacks();
  Status Confirm(WriteBacks applied);
  void Settle();
  void Report(node::SourceStatus status);

  // Thread-safe. After it nothing reaches the loop, and whoever waits may wait for ever.
  void Cut();

 private:
  void Post(Task task);

  std::mutex mutex_;
  Loop* loop_;  // Guarded by `mutex_`.
  node::Sources& sources_;
  broker::SourceConfig config_;
  std::optional<broker::SourceId> id_;
};

}  // namespace settle::outbox
