#pragma once

#include <optional>

#include "base/hash_map.h"
#include "node/ledger.h"
#include "node/meter.h"

namespace settle::node {

// How many messages have entered queues and been given to consumers. None of this is stored, so it
// counts from the start of the process.
class Traffic final : public Ledger::Observer {
 public:
  // Of the whole broker, in one direction.
  struct Totals {
    Meter::Amount now;
    // The messages that there had been at those midnights, UTC.
    uint64_t before_today = 0;
    uint64_t before_yesterday = 0;
  };

  explicit Traffic(Ledger& ledger);

  // A pull or a receive was answered, perhaps with nothing.
  void OnRead(GroupId group, TopicId topic, const Meter::Amount& given);
  // The group's reader has been given the queue's messages before `next`.
  void OnPulledTo(GroupId group, QueueId queue, QueueOffset next);

  void Tick();

  // See Meter::Over().
  [[nodiscard]] Meter::Flow In(Meter::Seconds window) const { return in_.Over(window, now_); }
  [[nodiscard]] Meter::Flow In(Meter::Seconds window, TopicId topic) const;
  [[nodiscard]] Meter::Flow Out(Meter::Seconds window) const { return out_.Over(window, now_); }
  [[nodiscard]] Meter::Flow Out(Meter::Seconds window, GroupId group, TopicId topic) const;
  // Counts the pulls and receives themselves.
  [[nodiscard]] Meter::Flow Reads(Meter::Seconds window) const { return reads_.Over(window, now_); }
  [[nodiscard]] Meter::Flow TimersSet(Meter::Seconds window) const {
    return timers_set_.Over(window, now_);
  }
  [[nodiscard]] Meter::Flow TimersEnded(Meter::Seconds window) const {
    return timers_ended_.Over(window, now_);
  }

  [[nodiscard]] std::optional<QueueOffset> PulledTo(GroupId group, QueueId queue) const;

  [[nodiscard]] const Totals& total_in() const { return total_in_; }
  [[nodiscard]] const Totals& total_out() const { return total_out_; }
  [[nodiscard]] WallTime started_at() const { return started_at_; }
  [[nodiscard]] Meter::Seconds uptime() const { return now_; }

 private:
  void OnMessage(const wire::StoredMessage& stored) override;
  void OnChange(const broker::Change& change, Position position) override;
  void ForgetIdle();

  const Ledger& ledger_;
  WallTime started_at_;
  MonoTime started_;
  Meter::Seconds now_{};  // As of the last tick, so that counting reads no clock.
  Meter::Seconds swept_at_{};
  std::chrono::sys_days today_;

  Meter in_;
  Meter out_;
  Meter reads_;
  Meter timers_set_;
  Meter timers_ended_;
  Totals total_in_;
  Totals total_out_;
  HashMap<TopicId, Meter> in_by_topic_;
  HashMap<std::pair<GroupId, TopicId>, Meter> out_by_reader_;
  HashMap<std::pair<GroupId, QueueId>, QueueOffset> pulled_to_;
};

}  // namespace settle::node
