#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "migrate/source.h"
#include "wire/message.h"

// RocketMQ keeps whatever waits in queues of its own, and goes on firing it. The cut names the
// parts of those queues that were not certainly done when the copy ended. Settle keeps it, so that
// the same messages are carried however often the carrying is interrupted.
namespace settle::migrate {

// Properties that RocketMQ gives a message that waits.
constexpr std::string_view kRealTopic = "REAL_TOPIC";
constexpr std::string_view kRealQueue = "REAL_QID";
constexpr std::string_view kTimerSlot = "TIMER_OUT_MS";

// Whether it reached its queue through a delay or a timer.
bool HasWaited(const wire::Message& message);

// These types are stored: see base/archive.h.

enum class Waits : uint8_t { kDelays, kTimers, kHalves, kVerdicts, kUndecided, kLeases, kRetries };

struct WaitingPart {
  Waits kind{};
  std::string topic;
  int32_t queue = 0;
  Extent extent;
  Duration delay{};  // Of kDelays.
};

struct BrokerCut {
  std::string broker;
  std::vector<WaitingPart> parts;  // None is empty.
  WallTime timers_due_before;
  QueueOffset timers_set_before = 0;
};

using Cut = std::vector<BrokerCut>;

// `earlier` is from a moment before, so that all which it counts as done has reached its queue.
// Adds to `holds` a phrase for whatever waits but cannot be read.
Result<BrokerCut> MakeCut(const SourceBroker& broker, const Progress& earlier, Names& holds);

// The settings under which RocketMQ keeps what waits out of sight, each as a phrase.
Names FindHidingSettings(const Source& source);

// How long RocketMQ must be left alone before the cut. Not every client shows as connected, and 5.x
// keeps transactions' verdicts in memory for a while, during which they look open.
Duration QuietTimeOf(const Source& source);

// It changes when a client commits, or sends with a delay.
uint64_t ActivityOf(const Source& source);

}  // namespace settle::migrate
