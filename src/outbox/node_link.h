#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "base/tasks.h"
#include "node/sources.h"

namespace settle::outbox {

// Where a relay's thread waits for the node.
struct Mailbox {
  std::mutex mutex;
  std::condition_variable changed;
  bool cut = false;
};

// What the node will say. T is a Result.
template <typename T>
class Answer {
 public:
  explicit Answer(std::shared_ptr<Mailbox> mailbox) : mailbox_(std::move(mailbox)) {}

  // Any thread may call the result, once.
  auto Giver() const {
    return [mailbox = mailbox_, slot = slot_](T value) {
      const std::lock_guard lock(mailbox->mutex);
      *slot = std::move(value);
      mailbox->changed.notify_all();
    };
  }

  T Await() {
    std::unique_lock lock(mailbox_->mutex);
    mailbox_->changed.wait(lock, [this] { return slot_->has_value() || mailbox_->cut; });
    return std::move(*slot_).value_or(Fail(Code::kUnavailable, "this node no longer serves"));
  }

 private:
  std::shared_ptr<Mailbox> mailbox_;
  std::shared_ptr<std::optional<T>> slot_ = std::make_shared<std::optional<T>>();
};

// node::Sources for one source, from its relay's thread. A method with a result waits for it.
class NodeLink {
 public:
  using Fates = Result<std::vector<broker::RowFate>>;
  using WriteBacks = node::Sources::WriteBacks;

  NodeLink(Loop& loop, node::Sources& sources, broker::SourceConfig config)
      : loop_(loop), sources_(sources), config_(std::move(config)) {}

  // The rest, but for Report(), require that this has succeeded.
  Status Open();

  Answer<Fates> Relay(std::vector<broker::SourceRow> rows);
  Result<WriteBacks> ListWriteBacks();
  Status Confirm(WriteBacks applied);
  void Settle();
  void Report(node::SourceStatus status);

  // Thread-safe. After it nothing reaches the loop, and every wait fails.
  void Cut();

 private:
  void Post(Task task);

  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  Loop& loop_;
  node::Sources& sources_;
  broker::SourceConfig config_;
  std::optional<broker::SourceId> id_;
};

}  // namespace settle::outbox
