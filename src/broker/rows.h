#pragma once

#include <optional>
#include <string>
#include <variant>

#include "base/ids.h"
#include "base/time.h"
#include "wire/stored_message.h"

// The values in the tables. These types are stored: read base/archive.h before changing one.
namespace settle::broker {

using wire::Hold;

// What a timer does with its message. It puts it in the queue that it was sent to,
struct Deliver {};
// or does so for a transaction that has committed,
struct DeliverCommitted {};
// or puts it in the retry topic of a group that reads by offset,
struct Retry {
  GroupId group{};
  int32_t delay_level = 0;
  std::string original_id;
};
// or offers it again to a group that reads by lease,
struct Redeliver {
  GroupId group{};
  TopicId topic{};
  int32_t failures = 0;
};
// or asks a producer how its transaction ended.
struct CheckBack {
  int32_t checks_sent = 0;
};

struct Timer {
  Hold message;
  std::variant<Deliver, DeliverCommitted, Retry, Redeliver, CheckBack> action;
};

struct TimerId {
  WallTime due;
  Position set_at{};  // Of the TimerSet record. Timers due together fire in the order set.

  friend auto operator<=>(const TimerId&, const TimerId&) = default;
};

// The position of the record that parked it.
enum class ParkedId : uint64_t {};

// Something that needs a person.
struct ParkedEntry {
  enum class Reason : uint8_t {
    kOutOfRetries,
    kUndecided,  // A transaction that is out of checks.
    kMisrouted,  // Its queue's reader did not want it, but another member of the group did.
    kMissed,     // An abandoned group lost messages to a full disk. There is no one message.
  };

  Reason reason{};
  WallTime parked_at;
  // By name, since an entry outlasts their deletion. For a transaction, the producers' group.
  std::string topic;
  std::string group;
  std::string detail;
  std::string message_id;  // The client's.
  std::optional<Hold> message;
  bool by_lease = false;
};

enum class ParkedAction : uint8_t {
  kRetry,    // Offer it to its group again, or check its transaction again.
  kResolve,  // It has been dealt with some other way.
  kDiscard,  // It does not matter.
};

struct AuditEntry {
  WallTime at;
  ParkedAction action{};
  std::string actor;
  std::string note;
  ParkedId id{};
  ParkedEntry entry;  // Its message may be gone.
};

// What an undecided transaction is waiting for.
using OpenTransaction = std::variant<TimerId, ParkedId>;

}  // namespace settle::broker
