#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "base/ids.h"
#include "base/time.h"
#include "wire/heartbeat.h"

// Every record in the log that is not a message. These types are the disk format: read the rules
// in base/archive.h before changing one. A change holds its outcome, so that applying it needs no
// clock, setting or disk.

namespace settle::broker {

struct TopicConfig {
  std::string name;
  int32_t read_queues = 0;
  int32_t write_queues = 0;
  bool readable = true;
  bool writable = true;
  bool automatic = false;  // Made on first use, so no one chose its size.

  friend bool operator==(const TopicConfig&, const TopicConfig&) = default;
};

// A topic was created or altered.
struct TopicSaved {
  TopicId id{};
  TopicConfig config;
};

struct GroupConfig {
  std::string name;
  int32_t max_retries = 16;  // For clients that do not state their own.
};

struct GroupSaved {
  GroupId id{};
  GroupConfig config;
};

struct Subscribed {
  GroupId group{};
  TopicId topic{};
  wire::Subscription subscription;
  bool broadcast = false;
};

struct OffsetCommit {
  GroupId group{};
  QueueId queue;
  QueueOffset offset = 0;
  bool rewound = false;  // The group went back, perhaps to before where it is now.
};

struct OffsetsCommitted {
  std::vector<OffsetCommit> commits;
};

// What a timer does with its message: put it in the queue that it was sent to,
struct Deliver {};

// or in a group's retry topic.
struct Retry {
  GroupId group{};
  int32_t delay_level = 0;
  std::string original_id;
};

struct Timer {
  Position message{};
  std::variant<Deliver, Retry> action;
};

struct TimerId {
  WallTime due;
  Position set_at{};  // Of the TimerSet record. Timers due together fire in the order set.

  friend auto operator<=>(const TimerId&, const TimerId&) = default;
};

struct TimerSet {
  WallTime due;
  Timer timer;
};

struct TimerEnded {
  TimerId id;
};

// A group has reported that it failed on this message.
struct SentBack {
  GroupId group{};
  Position message{};
  uint32_t rewinds = 0;  // Progress::rewinds of the message's queue at the time.
};

// Granted or renewed.
struct QueuesLocked {
  GroupId group{};
  std::string client_id;
  std::vector<QueueId> queues;
};

// Released or expired.
struct QueuesUnlocked {
  GroupId group{};
  std::vector<QueueId> queues;
};

using Change = std::variant<TopicSaved, GroupSaved, Subscribed, OffsetsCommitted, TimerSet,
                            TimerEnded, SentBack, QueuesLocked, QueuesUnlocked>;

}  // namespace settle::broker
