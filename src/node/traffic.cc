#include "node/traffic.h"

namespace settle::node {
namespace {

Meter::Flow FlowOf(const Meter* meter, Meter::Seconds window, Meter::Seconds now) {
  return meter != nullptr ? meter->Over(window, now) : Meter().Over(window, now);
}

}  // namespace

Traffic::Traffic(Ledger& ledger)
    : ledger_(ledger),
      started_at_(ledger.clock().Wall()),
      started_(ledger.clock().Mono()),
      today_(std::chrono::floor<std::chrono::days>(started_at_)) {
  ledger.Watch(*this);
}

void Traffic::OnMessage(const wire::StoredMessage& stored) {
  if (!stored.queued) return;
  const Meter::Amount amount{1, wire::EncodedSize(stored.message)};
  total_in_.now += amount;
  in_.Add(now_, amount);
  in_by_topic_[stored.topic].Add(now_, amount);
}

void Traffic::OnChange(const broker::Change& change, Position /*position*/) {
  if (std::holds_alternative<broker::TimerSet>(change)) timers_set_.Add(now_, {1});
  if (std::holds_alternative<broker::TimerEnded>(change)) timers_ended_.Add(now_, {1});
  const auto* committed = std::get_if<broker::OffsetsCommitted>(&change);
  if (committed == nullptr) return;
  for (const broker::OffsetCommit& commit : committed->commits) {
    if (commit.imposed) pulled_to_.erase({commit.group, commit.queue});
  }
}

void Traffic::OnRead(GroupId group, TopicId topic, const Meter::Amount& given) {
  reads_.Add(now_, {.messages = 1});
  if (given.messages == 0) return;
  total_out_.now += given;
  out_.Add(now_, given);
  out_by_reader_[{group, topic}].Add(now_, given);
}

void Traffic::OnPulledTo(GroupId group, QueueId queue, QueueOffset next) {
  pulled_to_[{group, queue}] = next;
}

void Traffic::Tick() {
  now_ = std::chrono::floor<Meter::Seconds>(ledger_.clock().Mono() - started_);
  const auto day = std::chrono::floor<std::chrono::days>(ledger_.clock().Wall());
  if (day > std::exchange(today_, day)) {
    for (Totals* totals : {&total_in_, &total_out_}) {
      totals->before_yesterday = std::exchange(totals->before_today, totals->now.messages);
    }
  }
  if (now_ - swept_at_ >= 1min) ForgetIdle();
}

void Traffic::ForgetIdle() {
  swept_at_ = now_;
  const broker::State& state = ledger_.state();
  const auto idle = [this](const auto& entry) {
    return entry.second.Over(24h, now_).amount.messages == 0;
  };
  erase_if(in_by_topic_, [&](const auto& entry) {
    return idle(entry) || state.topics.Find(entry.first) == nullptr;
  });
  erase_if(out_by_reader_, idle);
  erase_if(pulled_to_, [&state](const auto& entry) {
    const broker::Group* group = state.groups.Find(entry.first.first);
    if (group == nullptr || state.FindQueue(entry.first.second) == nullptr) return true;
    const broker::Progress* progress = FindIn(group->progress, entry.first.second);
    return progress != nullptr && progress->offset >= entry.second;
  });
}

Meter::Flow Traffic::In(Meter::Seconds window, TopicId topic) const {
  return FlowOf(FindIn(in_by_topic_, topic), window, now_);
}

Meter::Flow Traffic::Out(Meter::Seconds window, GroupId group, TopicId topic) const {
  return FlowOf(FindIn(out_by_reader_, std::pair(group, topic)), window, now_);
}

std::optional<QueueOffset> Traffic::PulledTo(GroupId group, QueueId queue) const {
  const QueueOffset* next = FindIn(pulled_to_, std::pair(group, queue));
  return next != nullptr ? std::optional(*next) : std::nullopt;
}

}  // namespace settle::node
