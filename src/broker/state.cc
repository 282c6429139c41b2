#include "broker/state.h"

#include <algorithm>
#include <utility>

#include "base/archive.h"
#include "base/check.h"
#include "broker/row_keys.h"

namespace settle::broker {
namespace {

// An overload for each kind of change.
struct Applier {
  State& state;
  Position position;
  RowWriter& rows;

  void operator()(const TopicSaved& saved) const {
    std::vector<Queue>& queues = state.topics.Save(saved.id, saved.config).queues;
    const size_t needed = std::max(saved.config.read_queues, saved.config.write_queues);
    if (needed <= queues.size()) return;
    state.queue_count += needed - queues.size();
    queues.resize(needed);
  }

  void operator()(const GroupSaved& saved) const { state.groups.Save(saved.id, saved.config); }

  void operator()(const Subscribed& subscribed) const {
    Group& group = state.groups.At(subscribed.group);
    group.subscriptions[subscribed.topic] = subscribed.subscription;
    group.broadcast = subscribed.broadcast;
  }

  void operator()(const OffsetsCommitted& committed) const {
    for (const OffsetCommit& commit : committed.commits) {
      Progress& progress = state.groups.At(commit.group).progress[commit.queue];
      progress.offset = commit.offset;
      if (commit.rewound) ++progress.rewinds;
    }
  }

  void operator()(const TimerSet& set) const {
    rows.Put(TimerKey({set.due, position}), Encode(set.timer));
  }

  void operator()(const TimerEnded& ended) const { rows.Erase(TimerKey(ended.id)); }

  void operator()(const SentBack& sent) const {
    rows.Put(SentBackKey(sent.message, sent.group), Encode(sent.rewinds));
  }

  void operator()(const QueuesLocked& locked) const {
    Group& group = state.groups.At(locked.group);
    for (const QueueId queue : locked.queues) group.lock_holders[queue] = locked.client_id;
  }

  void operator()(const QueuesUnlocked& unlocked) const {
    Group& group = state.groups.At(unlocked.group);
    for (const QueueId queue : unlocked.queues) group.lock_holders.erase(queue);
  }
};

}  // namespace

void State::Apply(const wire::StoredMessage& stored) {
  last_stored_at = stored.message.stored_at;
  last_message = stored.message.position;
  if (!stored.queued) return;
  Queue& queue = topics.At(stored.topic).queues.at(stored.message.queue);
  SETTLE_CHECK(stored.message.offset == queue.end);
  if (queue.end++ == 0) queue.first_position = stored.message.position;
}

void State::Apply(const Change& change, Position position, RowWriter& rows) {
  std::visit(Applier{*this, position, rows}, change);
}

std::string State::Save() const { return Encode(*this); }

std::optional<State> State::Restore(std::string_view bytes) {
  return bytes.empty() ? State() : Decode<State>(bytes);
}

std::string EncodeChange(const Change& change) { return Encode(change); }

std::optional<Change> DecodeChange(std::string_view bytes) { return Decode<Change>(bytes); }

}  // namespace settle::broker
