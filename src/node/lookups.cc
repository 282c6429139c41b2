#include "node/lookups.h"

#include "broker/groups.h"
#include "broker/topics.h"

namespace settle::node {

Result<Seat> UseSeat(Ledger& ledger, std::string_view group_name, std::string_view topic_name,
                     int32_t number) {
  const broker::Group* group = ledger.state().groups.Find(group_name);
  const broker::Topic* topic = ledger.state().topics.Find(topic_name);
  if (group == nullptr || topic == nullptr) [[unlikely]] {
    SETTLE_TRY(ledger.Decide([&](const broker::Decision& decision) -> Status {
      SETTLE_ASSIGN(group, broker::UseGroup(decision, group_name));
      SETTLE_ASSIGN(topic, broker::UseTopic(decision, topic_name));
      return {};
    }));
  }
  SETTLE_ASSIGN(const QueueId queue, broker::ReadableQueue(*topic, number));
  return Seat{*group, *topic, queue};
}

Result<store::QueueRange> CommittedRange(const Ledger& ledger, std::string_view topic_name,
                                         int32_t number) {
  SETTLE_TRY(broker::ConfigInEffect(ledger.state(), ledger.rules(), topic_name));
  if (number < 0) return Fail(Code::kInvalid, "there is no queue {}", number);
  const broker::Topic* topic = ledger.state().topics.Find(topic_name);
  if (topic == nullptr || number >= std::ssize(topic->queues)) return store::QueueRange{};
  const QueueId queue{topic->id, number};
  return store::QueueRange{queue, topic->queues[number].begin, ledger.CommittedEnd(queue)};
}

void LoadMessage(Ledger& ledger, Position position,
                 std::function<void(Result<store::LoadedMessage>)> done) {
  // Damage and a made-up position look alike from here.
  const auto none = [position] {
    return Fail(Code::kNotFound, "there is no intact message at position {}", Raw(position));
  };
  if (position > ledger.state().last_message) return done(none());
  ledger.store().messages().Load({position}, 0, [none, done = std::move(done)](auto loaded) {
    Result<store::LoadedMessage>& message = loaded.front();
    if (!message && message.error().code == Code::kCorrupt) return done(none());
    done(std::move(message));
  });
}

}  // namespace settle::node
