#include <algorithm>

#include "base/archive.h"
#include "base/check.h"
#include "broker/retention.h"
#include "broker/row_keys.h"
#include "broker/rules.h"
#include "broker/state.h"

namespace settle::broker {
namespace {

template <typename Value>
void EraseQueuesOf(TopicId topic, std::map<QueueId, Value>& by_queue) {
  by_queue.erase(by_queue.lower_bound({topic, 0}),
                 by_queue.lower_bound({topic, kMaxQueuesPerTopic}));
}

void KeepHighest(std::vector<QueueOffset>& sorted, QueueOffset offset) {
  sorted.insert(std::ranges::lower_bound(sorted, offset), offset);
  if (sorted.size() > kUnacknowledgedKept) sorted.erase(sorted.begin());
}

bool IsCaughtUp(const State& state, const Group& group, const Topic& topic) {
  for (int32_t number = 0; const Queue& queue : topic.queues) {
    if (OldestNeededBy(state, group, {topic.id, number++}).value_or(queue.end) < queue.end)
      return false;
  }
  return true;
}

// An overload for each kind of change.
struct Applier {
  State& state;
  Position position;
  RowWriter& rows;

  void operator()(const TopicSaved& saved) const {
    state.deleted_topics.erase(saved.config.name);
    std::vector<Queue>& queues = state.topics.Save(saved.id, saved.config).queues;
    const size_t needed = std::max(saved.config.read_queues, saved.config.write_queues);
    if (needed <= queues.size()) return;
    state.queue_count += needed - queues.size();
    queues.resize(needed);
  }

  void operator()(const TopicDeleted& deleted) const {
    const Topic& topic = state.topics.At(deleted.id);
    state.queue_count -= topic.queues.size();
    if (deleted.stays_deleted) state.deleted_topics[topic.config.name] = deleted.running;
    // After the cut-over its streams must stay, to say what is not to be copied again.
    if (topic.importing && state.imported.phase == ImportPhase::kCopying) {
      std::erase_if(state.imported.streams, [&deleted](const auto& named) {
        return named.second.queue && named.second.queue->topic == deleted.id;
      });
    }
    state.topics.Erase(deleted.id);
    for (Group& group : state.groups.all()) {
      group.readings.erase(deleted.id);
      EraseQueuesOf(deleted.id, group.progress);
      EraseQueuesOf(deleted.id, group.leases);
      EraseQueuesOf(deleted.id, group.unacknowledged);
      EraseQueuesOf(deleted.id, group.lock_holders);
    }
  }

  void operator()(const GroupSaved& saved) const { state.groups.Save(saved.id, saved.config); }
  void operator()(const GroupDeleted& deleted) const { state.groups.Erase(deleted.id); }

  void operator()(const Subscribed& subscribed) const {
    Group& group = state.groups.At(subscribed.group);
    Reading& reading = Touch(group, subscribed.topic);
    reading.subscription = subscribed.subscription;
    group.broadcast = reading.broadcast = subscribed.broadcast;
    reading.subscribed_by_lease = subscribed.by_lease;
  }

  void operator()(const RivalsNoted& noted) const {
    state.groups.At(noted.group).readings[noted.topic].rivals = noted.rivals;
  }

  void operator()(const ConsumeModeSet& set) const {
    state.groups.At(set.group).readings[set.topic].by_lease = set.by_lease;
  }

  void operator()(const OffsetsCommitted& committed) const {
    for (const OffsetCommit& commit : committed.commits) {
      Group& group = state.groups.At(commit.group);
      // An imposed offset is no sign of life.
      if (!commit.imposed || !group.readings.contains(commit.queue.topic)) {
        Touch(group, commit.queue.topic);
      }
      group.leases.erase(commit.queue);
      Progress& progress = group.progress[commit.queue];
      progress.offset = commit.offset;
      progress.imposed = commit.imposed;
      if (!commit.rewound) continue;
      ++progress.rewinds;
      group.unacknowledged.erase(commit.queue);
    }
  }

  void operator()(const TimerSet& set) const {
    const TimerId id{set.due, position};
    rows.Put(TimerKey(id), Encode(set.timer));
    ++state.timer_count;
    if (std::holds_alternative<CheckBack>(set.timer.action)) Await(set.timer.message, id);
  }

  void operator()(const TimerEnded& ended) const {
    rows.Erase(TimerKey(ended.id));
    --state.timer_count;
  }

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

  void operator()(const TransactionDecided& decided) const {
    rows.Erase(OpenTransactionKey(decided.half));
    rows.Put(OutcomeKey(decided.half), Encode(decided.committed));
  }

  void operator()(const Parked& parked) const {
    const ParkedId id{Raw(position)};
    rows.Put(ParkedKey(id), Encode(parked.entry));
    ++state.parked_count;
    if (parked.entry.reason == ParkedEntry::Reason::kUndecided) Await(*parked.entry.message, id);
  }

  void operator()(const Unparked& unparked) const {
    rows.Erase(ParkedKey(unparked.audit.id));
    (*this)(Audited{unparked.audit});
    --state.parked_count;
  }

  void operator()(const Leased& leased) const {
    Group& group = state.groups.At(leased.group);
    LeasedQueue& queue = group.leases[leased.queue];
    queue.open.erase(queue.open.lower_bound(leased.from), queue.open.lower_bound(leased.to));
    queue.open.insert(leased.leases.begin(), leased.leases.end());
    queue.next = std::max(queue.next, leased.to);
    queue.ordered = leased.ordered;
    queue.attempt_id = leased.attempt_id;
    FollowLeases(group, leased.queue);
  }

  void operator()(const LeaseChanged& changed) const {
    Group& group = state.groups.At(changed.group);
    std::map<QueueOffset, Lease>& open = group.leases.at(changed.queue).open;
    if (changed.lease) {
      open.at(changed.offset) = *changed.lease;
    } else {
      open.erase(changed.offset);
      if (changed.unacknowledged) KeepHighest(group.unacknowledged[changed.queue], changed.offset);
      FollowLeases(group, changed.queue);
    }
  }

  void operator()(const Aged& aged) const {
    state.ages.Advance({position, aged.uptime});
    for (Group& group : state.groups.all()) {
      for (auto& [topic, reading] : group.readings) {
        if (IsCaughtUp(state, group, state.topics.At(topic))) reading.active_at = aged.uptime;
      }
    }
  }

  void operator()(const Trimmed& trimmed) const {
    for (const QueueTrim& trim : trimmed.trims) {
      Queue& queue = state.topics.At(trim.queue.topic).queues.at(trim.queue.number);
      queue.begin = trim.begin;
      queue.front = trim.front;
      queue.bytes -= trim.bytes;
    }
  }

  void operator()(const RegistryEntrySet& set) const {
    if (set.value) {
      state.registry[{set.space, set.key}] = *set.value;
    } else {
      state.registry.erase({set.space, set.key});
    }
  }

  void operator()(const DrainingSet& set) const { state.draining = set.draining; }

  void operator()(const KeySet& set) const {
    set.use ? rows.Put(set.key, Encode(KeyRow{position, *set.use})) : rows.Erase(set.key);
  }

  void operator()(const SourceSaved& saved) const { state.sources.Save(saved.id, saved.config); }

  void operator()(const SourceSettled& settled) const {
    state.sources.At(settled.id).settled_at = position;
  }

  void operator()(const TopicRelayed& relayed) const { state.topics.At(relayed.id).relayed = true; }

  void operator()(const WriteBackQueued& queued) const {
    rows.Put(WriteBackKey(queued.source, position), Encode(queued.write_back));
    state.sources.At(queued.source).last_write_back = position;
  }

  void operator()(const WrittenBack& written) const {
    state.sources.At(written.source).written_back = written.through;
  }

  void operator()(const CallbackSet& set) const {
    state.groups.At(set.group).callback = set.callback;
  }

  void operator()(const Attempted& attempted) const {
    rows.Put(AttemptKey(attempted.group, attempted.message, position), Encode(attempted.attempt));
  }

  void operator()(const LockSet& set) const {
    if (!set.lock) {
      state.locks.erase(set.name);
    } else {
      state.locks[set.name] = *set.lock;
      state.last_token = std::max(state.last_token, set.lock->token);
    }
  }

  void operator()(const Audited& audited) const {
    rows.Put(AuditKey(position), Encode(audited.audit));
  }

  void operator()(const UserSet& set) const {
    if (set.user) {
      state.users[set.name] = *set.user;
    } else {
      state.users.erase(set.name);
    }
  }

  void operator()(const AlarmTold& told) const {
    if (told.alarm) {
      state.told_alarms[told.id] = *told.alarm;
    } else {
      state.told_alarms.erase(told.id);
    }
  }

  void operator()(const StreamsImported& imported) const {
    state.imported.phase = std::max(state.imported.phase, ImportPhase::kCopying);
    for (const auto& [name, stream] : imported.streams) {
      state.imported.streams[name] = stream;
      if (!stream.queue) continue;
      Topic& topic = state.topics.At(stream.queue->topic);
      topic.importing = true;
      Queue& queue = topic.queues.at(stream.queue->number);
      if (queue.begin == queue.end && queue.end < stream.first)
        queue.begin = queue.end = stream.first;
    }
  }

  void operator()(const ImportAdvanced& advanced) const {
    state.imported.phase = advanced.phase;
    state.imported.note = advanced.note;
    if (advanced.phase == ImportPhase::kNone) state.imported.streams.clear();
    if (advanced.phase != ImportPhase::kFinished) return;
    for (Topic& topic : state.topics.all()) topic.importing = false;
  }

  Reading& Touch(Group& group, TopicId topic) const {
    Reading& reading = group.readings[topic];
    reading.active_at = state.ages.uptime;
    return reading;
  }

  void Await(const Hold& half, const OpenTransaction& what) const {
    rows.Put(OpenTransactionKey(half.position), Encode(what));
  }

  // The group's progress is its oldest lease, so that nothing is lost if it goes on by offset.
  void FollowLeases(Group& group, QueueId id) const {
    Touch(group, id.topic);
    const LeasedQueue& queue = group.leases.at(id);
    Progress& progress = group.progress[id];
    progress.offset = queue.open.empty() ? queue.next : queue.open.begin()->first;
    progress.imposed = false;
    if (queue.open.empty()) group.leases.erase(id);
  }
};

}  // namespace

void State::Apply(const wire::StoredMessage& stored) {
  last_stored_at = stored.message.stored_at;
  last_message = stored.message.position;
  if (!stored.queued) return;
  Topic& topic = topics.At(stored.topic);
  topic.last_queued = stored.message.position;
  Queue& queue = topic.queues.at(stored.message.queue);
  SETTLE_CHECK(stored.message.offset == queue.end);
  if (queue.end++ == queue.begin) queue.front = stored.message.position;
  queue.bytes += stored.record_bytes();
}

void State::Apply(const Change& change, Position position, RowWriter& rows) {
  std::visit(Applier{*this, position, rows}, change);
}

}  // namespace settle::broker
