#pragma once

#include <optional>
#include <string>
#include <vector>

#include "node/node.h"
#include "node/traces.h"

// Where a message came from, and what each group has made of it. Each `detail` is a sentence.
namespace settle::node {

// On the way to its queue.
struct Step {
  enum class Kind : uint8_t { kOutbox, kTransaction, kTimer, kStored };
  enum class State : uint8_t {
    kOpen,
    kParked,
    kCommitted,
    kRolledBack,
    kWaiting,
    kFired,
    kCancelled,
    kEnded,  // There is no longer any telling how.
  };

  Kind kind{};
  WallTime at;
  std::string detail;
  std::optional<State> state;
  std::optional<broker::TimerId> timer;
};

struct Delivery {
  enum class State : uint8_t {
    kWaiting,
    kInFlight,
    kDone,
    kPassed,  // The group is beyond it, but may not have handled it.
    kFilteredOut,
    kRetrying,
    kParked,
    kDeadLetter,  // And no longer parked.
    kUnknown,
  };

  std::string group;
  State state{};
  std::string detail;
  int32_t failures = 0;
  std::optional<WallTime> retry_at;
  std::optional<broker::ParkedId> parked;
  std::vector<Copy> retries;
  Attempts attempts;
};

struct Journey {
  std::vector<Step> steps;
  std::vector<Delivery> deliveries;
};

Journey JourneyOf(Node& node, const Traces& traces);

}  // namespace settle::node
