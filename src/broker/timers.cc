#include "broker/timers.h"

#include "broker/row_keys.h"
#include "broker/storing.h"
#include "wire/delay_levels.h"

namespace settle::broker {

Duration DelayOfLevel(int32_t level) {
  static_assert(wire::kDelayLevels.size() == kMaxDelayLevel);
  return wire::kDelayLevels.at(std::min(level, kMaxDelayLevel) - 1);
}

TimerId SetTimer(const Decision& decision, WallTime due, Timer timer) {
  return {due, decision.journal.Record(TimerSet{due, std::move(timer)})};
}

wire::Message DeliverWaiting(const Decision& decision, TopicId id, wire::Message message) {
  const Topic* topic = decision.state.topics.Find(id);
  if (topic == nullptr) return message;
  if (topic->config.read_queues > 0) message.queue %= topic->config.read_queues;
  Enqueue(decision, *topic, message);
  return message;
}

Status Recall(const Decision& decision, TimerId id, const std::string* row, Position message) {
  if (row == nullptr) {
    // One that has gone before its time was recalled or cancelled. Stored times never go back, even
    // if the clock does.
    const bool repeat = id.due > std::max(decision.now, decision.state.last_stored_at);
    return repeat ? Status() : Fail(Code::kConflict, "it is too late to recall the message");
  }
  SETTLE_ASSIGN(const Timer timer, DecodeRow<Timer>(*row));
  if (timer.message.position != message || !std::holds_alternative<Deliver>(timer.action)) {
    return Fail(Code::kConflict, "the recall handle is not that of a delayed message");
  }
  decision.journal.Record(TimerEnded{id});
  return {};
}

bool IsDelay(const Timer& timer) {
  return std::holds_alternative<Deliver>(timer.action) ||
         std::holds_alternative<DeliverCommitted>(timer.action);
}

std::optional<GroupId> GroupRetrying(const Timer& timer) {
  if (const auto* retry = std::get_if<Retry>(&timer.action)) return retry->group;
  if (const auto* redeliver = std::get_if<Redeliver>(&timer.action)) return redeliver->group;
  return std::nullopt;
}

}  // namespace settle::broker
