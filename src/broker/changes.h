#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/ids.h"
#include "base/time.h"
#include "broker/alarm.h"
#include "broker/configs.h"
#include "broker/import_state.h"
#include "broker/rows.h"
#include "broker/user.h"
#include "wire/heartbeat.h"

// Every record in the log that is not a message. These types are the disk format: read the rules
// in base/archive.h before changing one. A change holds its outcome, so that applying it needs no
// clock, setting or disk.
namespace settle::broker {

// A topic was created or altered.
struct TopicSaved {
  TopicId id{};
  TopicConfig config;
};

struct TopicDeleted {
  TopicId id{};
  bool stays_deleted = false;    // Consumers that are still running must not make it again.
  std::vector<GroupId> running;  // Their groups, which remember offsets of the old topic.
};

struct GroupSaved {
  GroupId id{};
  GroupConfig config;
};

struct GroupDeleted {
  GroupId id{};
};

struct Subscribed {
  GroupId group{};
  TopicId topic{};
  wire::Subscription subscription;
  bool broadcast = false;
  bool by_lease = false;
};

// The different filters that a group's members have on one topic. None, once they agree.
struct RivalsNoted {
  GroupId group{};
  TopicId topic{};
  std::vector<wire::Subscription> rivals;
};

// How a group reads one topic, when its members ask the server to assign queues.
struct ConsumeModeSet {
  GroupId group{};
  TopicId topic{};
  bool by_lease = false;
};

struct OffsetCommit {
  GroupId group{};
  QueueId queue;
  QueueOffset offset = 0;
  bool rewound = false;  // The group went back, perhaps to before where it is now.
  bool imposed = false;  // By an operator. The group's members have yet to follow.
};

// Applying it also ends any leases on those queues.
struct OffsetsCommitted {
  std::vector<OffsetCommit> commits;
};

struct TimerSet {
  WallTime due;
  Timer timer;
};

struct TimerEnded {
  TimerId id;
};

// A group has failed on this message, or had it parked.
struct SentBack {
  GroupId group{};
  Position message{};
  uint32_t rewinds = 0;  // Progress::rewinds of the message's queue at the time.
};

// An orderly consumer's locks were granted or renewed.
struct QueuesLocked {
  GroupId group{};
  std::string client_id;
  std::vector<QueueId> queues;
};

// Such locks were released, or expired.
struct QueuesUnlocked {
  GroupId group{};
  std::vector<QueueId> queues;
};

struct TransactionDecided {
  Position half{};
  bool committed = false;
};

struct Parked {
  ParkedEntry entry;
};

struct Unparked {
  AuditEntry audit;
};

struct Lease {
  Hold message;
  int32_t failures = 0;  // Before this delivery.
  WallTime granted_at;
  WallTime until;
  bool expiry_counts = true;  // As a failure.
  bool confirmed = false;     // The holder is known to have got the message.
  uint64_t holder = 0;        // If the broker renews it: see HolderOf().
};

// The group has been through the offsets from `from` up to `to`, and these are now out on lease.
struct Leased {
  GroupId group{};
  QueueId queue;
  QueueOffset from = 0;
  QueueOffset to = 0;
  std::vector<std::pair<QueueOffset, Lease>> leases;
  bool ordered = false;
  std::string attempt_id;
};

struct LeaseChanged {
  GroupId group{};
  QueueId queue;
  QueueOffset offset = 0;
  std::optional<Lease> lease;   // None if it has ended.
  bool unacknowledged = false;  // It has ended so.
};

// The broker has now run for this long in all.
struct Aged {
  Duration uptime{};
};

struct QueueTrim {
  QueueId queue;
  QueueOffset begin = 0;
  Position front{};    // No message of the queue that is left is before this.
  uint64_t bytes = 0;  // Of the messages that are trimmed.
};

struct Trimmed {
  std::vector<QueueTrim> trims;
};

// See registry.h.
struct RegistryEntrySet {
  std::string space;
  std::string key;
  std::optional<std::string> value;  // None if it was deleted.
};

// While the broker drains, its routes offer producers no queues.
struct DrainingSet {
  bool draining = false;
};

struct KeySet {
  std::string key;            // Of its row.
  std::optional<KeyUse> use;  // None if it is free again.
};

struct SourceSaved {
  SourceId id{};
  SourceConfig config;
};

// Every row of the source that was sent before this record has left its table.
struct SourceSettled {
  SourceId id{};
};

// The topic has been sent its first outbox row.
struct TopicRelayed {
  TopicId id{};
};

struct WriteBackQueued {
  SourceId source{};
  WriteBack write_back;
};

struct WrittenBack {
  SourceId source{};
  Position through{};
};

struct CallbackSet {
  GroupId group{};
  Callback callback;
};

struct Attempted {
  GroupId group{};
  Position message{};  // Where it was first queued.
  Attempt attempt;
};

// Each token is greater than every earlier one, and no less than the time in microseconds. So it
// grows even when the log goes back, as in a restore, and still fits a double.
enum class FencingToken : uint64_t {};

struct Lock {
  FencingToken token{};
  std::string secret_hash;
  std::string holder;
  WallTime granted_at;

  Duration term{};
  Duration min_hold{};
  std::optional<Duration> max_hold;

  // The ids of the requests that have entered it, and of the last few that have left again. With no
  // entries it has been released, and only waits out `min_hold`.
  std::vector<std::string> entries;
  std::vector<std::string> exits;
};

// A program's lock was granted, renewed or released.
struct LockSet {
  std::string name;
  std::optional<Lock> lock;
};

struct Audited {
  AuditEntry audit;
};

// A user was added, changed or removed.
struct UserSet {
  std::string name;
  std::optional<User> user;
  bool narrows = false;  // Someone can no longer do something that they could.
};

// The last that was published of one alarm, on kAlarmTopic.
struct AlarmTold {
  std::string id;
  std::optional<Alarm> alarm;  // None if it has cleared.
};

// How far an import's streams have got. Applying it also closes their topics to clients, and starts
// an empty queue at its stream's first offset.
struct StreamsImported {
  ImportStreams streams;
};

struct ImportAdvanced {
  ImportPhase phase{};
  std::string note;
};

// A record is stored under its place in this list, so a new one goes at the end.
using Change =
    std::variant<TopicSaved, TopicDeleted, GroupSaved, GroupDeleted, Subscribed, RivalsNoted,
                 ConsumeModeSet, OffsetsCommitted, TimerSet, TimerEnded, SentBack, QueuesLocked,
                 QueuesUnlocked, TransactionDecided, Parked, Unparked, Leased, LeaseChanged, Aged,
                 Trimmed, RegistryEntrySet, DrainingSet, KeySet, SourceSaved, SourceSettled,
                 TopicRelayed, WriteBackQueued, WrittenBack, CallbackSet, Attempted, LockSet,
                 Audited, UserSet, AlarmTold, StreamsImported, ImportAdvanced>;

std::string EncodeChange(const Change& change);
std::optional<Change> DecodeChange(std::string_view bytes);

}  // namespace settle::broker
