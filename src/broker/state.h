#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "broker/ages.h"
#include "broker/catalog.h"
#include "broker/changes.h"
#include "wire/stored_message.h"

namespace settle::broker {

// These structs are the format of a checkpoint: see base/archive.h.

struct Queue {
  QueueOffset begin = 0;
  QueueOffset end = 0;
  Position front{};    // None of its messages is before this.
  uint64_t bytes = 0;  // The size of its messages in the log.
};

struct Topic {
  TopicId id{};
  TopicConfig config;
  std::vector<Queue> queues;  // Never shrinks, so that no offset is ever given out twice.
  Position last_queued{};
  bool relayed = false;    // It has had outbox rows, of which there is no other copy.
  bool importing = false;  // It is closed to clients until the import finishes.
};

struct Progress {
  QueueOffset offset = 0;  // The group is done with all before this.
  uint32_t rewinds = 0;
  bool imposed = false;  // See OffsetCommit.
};

// A queue that a group has messages of out on lease.
struct LeasedQueue {
  QueueOffset next = 0;  // The first that has never been leased.
  std::map<QueueOffset, Lease> open;
  bool ordered = false;
  std::string attempt_id;
};

// One group's dealings with one topic.
struct Reading {
  std::optional<wire::Subscription> subscription;
  std::vector<wire::Subscription> rivals;
  bool broadcast = false;
  bool by_lease = false;  // See ConsumeModeSet.
  Duration active_at{};   // The uptime when it last subscribed, moved on, or had no more to read.
  bool subscribed_by_lease = false;
};

constexpr size_t kUnacknowledgedKept = 64;

struct Group {
  GroupId id{};
  GroupConfig config;
  bool broadcast = false;  // As its latest subscription says.
  std::map<TopicId, Reading> readings;
  std::map<QueueId, Progress> progress;
  std::map<QueueId, LeasedQueue> leases;
  std::map<QueueId, std::string> lock_holders;
  std::optional<Callback> callback;
  // The highest offsets whose leases ended without an acknowledgement, up to kUnacknowledgedKept.
  std::map<QueueId, std::vector<QueueOffset>> unacknowledged;
};

struct Source {
  SourceId id{};
  SourceConfig config;
  Position settled_at{};  // See SourceSettled.
  Position last_write_back{};
  Position written_back{};  // Those queued up to here are done.
};

// Takes the changes to state that is too large for memory. Keys are made in row_keys.h.
class RowWriter {
 public:
  virtual ~RowWriter() = default;
  virtual void Put(std::string key, std::string value) = 0;
  virtual void Erase(std::string key) = 0;
};

// What the log adds up to. Only Apply() changes it: on a leader as it appends, and in recovery.
// Applying cannot refuse, because the decision that made the record has checked everything.
// Topics and groups can be deleted, so across a wait keep their ids, and look them up again.
struct State {
  Catalog<Topic> topics;
  Catalog<Group> groups;
  WallTime last_stored_at;
  Position last_message{};
  size_t queue_count = 0;
  std::map<std::string, std::vector<GroupId>, std::less<>> deleted_topics;  // See TopicDeleted.
  uint64_t timer_count = 0;
  uint64_t parked_count = 0;
  Ages ages;
  std::map<std::pair<std::string, std::string>, std::string> registry;  // By space and key.
  bool draining = false;
  Catalog<Source> sources;
  std::map<std::string, Lock, std::less<>> locks;
  FencingToken last_token{};
  std::map<std::string, User, std::less<>> users;
  std::map<std::string, Alarm> told_alarms;  // By id. See AlarmTold.
  Import imported;

  void Apply(const wire::StoredMessage& stored);
  void Apply(const Change& change, Position position, RowWriter& rows);

  // Null if its topic has been deleted.
  [[nodiscard]] const Queue* FindQueue(QueueId queue) const {
    const Topic* topic = topics.Find(queue.topic);
    return topic != nullptr ? &topic->queues.at(queue.number) : nullptr;
  }
  [[nodiscard]] const Queue& QueueAt(QueueId queue) const {
    return topics.At(queue.topic).queues.at(queue.number);
  }

  // Equal states give equal bytes.
  [[nodiscard]] std::string Save() const;

  // No bytes give the empty state.
  static std::optional<State> Restore(std::string_view bytes);
};

}  // namespace settle::broker
