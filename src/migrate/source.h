#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/ids.h"
#include "wire/import.h"

// What RocketMQ has, at about one moment.
namespace settle::migrate {

using Names = std::set<std::string, std::less<>>;

struct Extent {
  QueueOffset first = 0;
  QueueOffset end = 0;
};

struct SourceTopic {
  int32_t read_queues = 0;
  int32_t write_queues = 0;
  bool readable = false;
  bool writable = false;
  bool is_static = false;  // Its queues move between brokers.
  std::map<std::string, std::string> attributes;

  bool copied = false;  // Offset for offset. The others are RocketMQ's own, or are skipped.
  std::vector<Extent> queues;

  [[nodiscard]] bool MayRead(int32_t queue) const { return readable && queue < read_queues; }
};

struct GroupOnTopic {
  std::string group;
  std::string topic;

  friend auto operator<=>(const GroupOnTopic&, const GroupOnTopic&) = default;
};

using Offsets = std::map<int32_t, QueueOffset>;  // By queue.

// How far groups, and the broker's own services, have got.
struct Progress {
  std::map<GroupOnTopic, Offsets> offsets;
  Offsets delay_offsets;  // By level.
  // Every timer has fired that is due before this time and was set before this offset.
  WallTime timers_due_before;
  QueueOffset timers_set_before = 0;
};

struct SourceBroker {
  std::string name;
  HostPort address;
  std::map<std::string, std::string, std::less<>> settings;  // Some are secrets.
  std::map<std::string, SourceTopic, std::less<>> topics;
  std::map<std::string, wire::ImportedGroup, std::less<>> groups;  // Those that are copied.
  std::set<GroupOnTopic> by_lease;
  // Where POP's retries wait, by the name of that topic.
  std::map<std::string, GroupOnTopic, std::less<>> lease_retries;
  Progress progress;  // As it was before the queues were measured.

  [[nodiscard]] std::string_view Setting(std::string_view key) const {
    const auto found = settings.find(key);
    return found != settings.end() ? std::string_view(found->second) : "";
  }
};

using Source = std::vector<SourceBroker>;  // In order of name.

// RocketMQ's own topics.
constexpr std::string_view kDelayTopic = "SCHEDULE_TOPIC_XXXX";
constexpr std::string_view kTimerTopic = "rmq_sys_wheel_timer";
constexpr std::string_view kHalfTopic = "RMQ_SYS_TRANS_HALF_TOPIC";
constexpr std::string_view kVerdictTopic = "RMQ_SYS_TRANS_OP_HALF_TOPIC";
constexpr std::string_view kUndecidedTopic = "TRANS_CHECK_MAX_TIME_TOPIC";
constexpr std::string_view kLeaseTopicPrefix = "rmq_sys_REVIVE_LOG_";

constexpr std::string_view kRetryPrefix = "%RETRY%";
constexpr std::string_view kDeadLetterPrefix = "%DLQ%";

}  // namespace settle::migrate
