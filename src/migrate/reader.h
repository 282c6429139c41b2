#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "migrate/link.h"
#include "migrate/source.h"
#include "wire/message.h"

namespace settle::migrate {

// The broker and the name must outlive it.
struct SourceQueue {
  const SourceBroker* broker = nullptr;
  std::string_view topic;
  int32_t number = 0;

  // Also the name of the stream that copies it.
  [[nodiscard]] std::string Name() const;
};

// What stays the same as a message moves from a delay or a transaction into its queue.
uint64_t IdentityOf(const wire::Message& message);

// Reads part of a queue in order, several pulls at a time, and stores no offset in RocketMQ.
// Offsets that RocketMQ no longer has are passed over.
class QueueReader {
 public:
  QueueReader(SourceQueue queue, Extent part) : queue_(queue), next_(part.first), end_(part.end) {}

  // Asks for about that much more. Call Gather() after Link::Await(), and do not move it between.
  void Ask(Link& link, size_t bytes);
  Status Gather();

  // Null if none has been gathered. It lasts until Pop().
  [[nodiscard]] const wire::Message* front() const {
    return messages_.empty() ? nullptr : &messages_.front();
  }
  void Pop();

  [[nodiscard]] bool has_unasked() const { return next_ < end_; }
  [[nodiscard]] bool is_low() const { return has_unasked() && messages_.size() <= low_mark_; }

 private:
  struct Pull {
    QueueOffset from = 0;
    int32_t wanted = 0;
    wire::ResultCode result{};
    QueueOffset next = 0;
    std::string bytes;
  };

  struct Page {
    std::string bytes;
    size_t unread = 0;
  };

  // Gives how many messages it had.
  Result<int32_t> Keep(Pull& pull);

  SourceQueue queue_;
  QueueOffset next_;
  QueueOffset end_;
  // What the broker gives to one pull depends on sizes, and on whether they are in its memory.
  int32_t stride_ = 0;
  size_t page_bytes_ = 0;
  size_t low_mark_ = 0;
  std::vector<Pull> pulls_;
  std::deque<Page> pages_;
  std::deque<wire::Message> messages_;
};

using VisitMessage = std::function<Status(const wire::Message&)>;

Status ForEachMessage(Link& link, SourceQueue queue, Extent part, const VisitMessage& visit);

// Visits the messages of all the readers in order of store time. It also says which reader's.
Status MergeByTime(Link& link, std::deque<QueueReader>& readers,
                   const std::function<Status(size_t reader, const wire::Message&)>& visit);

}  // namespace settle::migrate
