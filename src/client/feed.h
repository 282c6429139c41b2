#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "client/member.h"
#include "client/tenure.h"
#include "sdk/membership.h"
#include "sdk/pull.h"

namespace settle::client {

// One member's hold on one queue. It locks the queue if it must, finds where to begin, and keeps a
// shelf filled and the offset stored. Once released, it waits for what is out, stores the offset,
// unlocks, and is gone. It releases itself if it loses the lock or the offset is moved.
class Feed : public std::enable_shared_from_this<Feed> {
 public:
  struct Start {
    StartAt if_new = StartAt::kOldest;
    std::optional<QueueOffset> known;  // Where a broadcast member had got to.
  };

  // `member` and `interest` must outlive it.
  Feed(Member& member, const Interest& interest, Broker broker, int32_t queue, Start start);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed() { --member_.queues; }

  void Advance();
  void Follow(const Broker& broker) { broker_ = broker; }  // Its leader may have changed.
  void Release();

  // Whether it is reading, or has found out why it cannot yet.
  [[nodiscard]] bool IsUnderWay() const;
  // Why it cannot read, if it cannot.
  [[nodiscard]] const std::optional<Error>& trouble() const { return trouble_; }

  [[nodiscard]] bool gone() const { return gone_; }
  // These are for a feed that is gone: where it had got to, and whether a broker took that.
  [[nodiscard]] std::optional<QueueOffset> offset() const { return offset_; }
  [[nodiscard]] const Status& last_commit() const { return last_commit_; }

 private:
  // A glance at the shelf.
  struct Level {
    QueueOffset next = 0;
    bool has_room = false;
    bool is_busy = false;
  };

  // Makes a request that no other of these may overlap, and gives the reply to `then`.
  template <typename Request, typename Then>
  void Ask(sdk::Connection& broker, const Request& request, Then then);

  Level Tend(sdk::Connection* broker, MonoTime now);
  void Lock(sdk::Connection& broker, MonoTime now);
  void Locate(sdk::Connection& broker);
  void Open(QueueOffset offset);
  void Pull(sdk::Connection& broker, QueueOffset from);
  Status OnPulled(QueueOffset from, const sdk::Pulled& pulled);
  void Commit(sdk::Connection& broker);
  void Leave(sdk::Connection* broker);
  void Note(const Error& trouble);
  void Report(std::string_view verb, const Error& error) const;

  [[nodiscard]] bool needs_lock() const {
    return member_.options.ordered && !member_.options.broadcast;
  }
  [[nodiscard]] const std::string& topic() const { return interest_.subscription.topic; }
  [[nodiscard]] const std::string& group() const { return member_.options.group; }
  [[nodiscard]] sdk::QueueLock lock() const {
    return {member_.id(), group(), topic(), broker_.name, queue_};
  }

  Member& member_;
  const Interest& interest_;
  Broker broker_;
  int32_t queue_;
  StartAt start_if_new_;

  Tenure tenure_;
  std::shared_ptr<Shelf> shelf_;
  std::optional<QueueOffset> offset_;  // Everything before it is finished.
  std::optional<QueueOffset> offset_stored_;
  MonoTime commit_at_;
  MonoTime retry_at_;
  std::optional<Error> trouble_;
  Status last_commit_;

  bool is_new_ = false;      // The group has no offset here.
  bool may_commit_ = false;  // `offset_` is ours to store.
  bool moved_ = false;       // The broker has dictated `offset_`.
  bool asking_ = false;
  bool pulling_ = false;
  bool released_ = false;
  bool gone_ = false;
};

}  // namespace settle::client
