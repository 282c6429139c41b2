#include "broker/storing.h"

namespace settle::broker {
namespace {

void RecordMessage(const Decision& decision, const Topic& topic, wire::Message& message,
                   bool queued) {
  message.topic = topic.config.name;
  message.offset = queued ? topic.queues.at(message.queue).end : 0;
  // Searching by time needs this never to go back, whatever the clock does.
  message.stored_at = std::max(decision.now, decision.state.last_stored_at);
  wire::StoredMessage stored{.topic = topic.id, .queued = queued, .message = message};
  decision.journal.Record(stored);
  message.position = stored.message.position;
}

tl::unexpected<Error> DiskFull() {
  return Fail(Code::kNoSpace,
              "the broker's disk is full, so nothing was stored; it resumes by itself "
              "when there is space");
}

}  // namespace

Status CheckRoomToSend(Headroom headroom) {
  return headroom == Headroom::kEnough ? Status() : DiskFull();
}

Status CheckRoomToCopy(Headroom headroom) {
  return headroom != Headroom::kNoCopies ? Status() : DiskFull();
}

void Enqueue(const Decision& decision, const Topic& topic, wire::Message& message) {
  RecordMessage(decision, topic, message, /*queued=*/true);
}

Hold SetAside(const Decision& decision, const Topic& topic, wire::Message& message) {
  RecordMessage(decision, topic, message, /*queued=*/false);
  return HoldOn(message);
}

Hold HoldOn(const wire::Message& message) {
  return {message.position, static_cast<uint32_t>(wire::EncodedSize(message))};
}

bool IsTrimmed(const State& state, const wire::StoredMessage& stored) {
  const Queue* queue = state.FindQueue(stored.queue());
  return queue == nullptr || stored.message.offset < queue->begin;
}

}  // namespace settle::broker
