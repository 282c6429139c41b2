#include "broker/timers.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/archive.h"
#include "broker/retries.h"
#include "broker/topics.h"

namespace settle::broker {
namespace {

// An overload for each kind of timer.
struct Firing {
  const Decision& decision;
  const wire::StoredMessage& stored;

  Status operator()(const Deliver& /*deliver*/) const {
    wire::Message copy = stored.message;
    Enqueue(decision, decision.state.topics.At(stored.topic), copy);
    return {};
  }

  Status operator()(const Retry& retry) const {
    return EnqueueRetry(decision, retry, stored.message);
  }
};

}  // namespace

Duration DelayOfLevel(int32_t level) {
  constexpr std::array<Duration, kMaxDelayLevel> kDelays = {1s,   5s,    10s,   30s,   1min, 2min,
                                                            3min, 4min,  5min,  6min,  7min, 8min,
                                                            9min, 10min, 20min, 30min, 1h,   2h};
  return kDelays.at(std::min(level, kMaxDelayLevel) - 1);
}

TimerId SetTimer(const Decision& decision, WallTime due, Timer timer) {
  return {due, decision.journal.Record(TimerSet{due, std::move(timer)})};
}

Result<Timer> DecodeTimer(std::string_view row) {
  std::optional<Timer> timer = Decode<Timer>(row);
  if (!timer) return Fail(Code::kCorrupt, "a row of the timer table cannot be read");
  return std::move(*timer);
}

Status FireTimer(const Decision& decision, TimerId id, const Timer& timer,
                 const wire::StoredMessage& stored) {
  SETTLE_TRY(std::visit(Firing{decision, stored}, timer.action));
  decision.journal.Record(TimerEnded{id});
  return {};
}

}  // namespace settle::broker
