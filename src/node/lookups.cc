#include "node/lookups.h"

#include "broker/groups.h"
#include "broker/names.h"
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
  if (broker::IsLeaseRetryTopic(topic_name)) SETTLE_TRY(broker::CheckTopicName(topic_name));
  if (number < 0 || number >= std::ssize(topic->queues)) {
    SETTLE_TRY(broker::CheckReadable(*topic, number));
  }
  return Seat{*group, *topic, {topic->id, number}};
}

Result<const broker::Group*> FindAgain(const broker::State& state, GroupId id) {
  if (const broker::Group* group = state.groups.Find(id)) return group;
  return Fail(Code::kNoGroup, "the group has been deleted");
}

Result<Seat> FindAgain(const broker::State& state, GroupId id, QueueId queue) {
  SETTLE_ASSIGN(const broker::Group* group, FindAgain(state, id));
  if (const broker::Topic* topic = state.topics.Find(queue.topic))
    return Seat{*group, *topic, queue};
  return Fail(Code::kNoTopic, "the topic has been deleted");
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
  const auto finish = [position, done = std::move(done)](Result<store::LoadedMessage> message) {
    if (!message) return done(Fail(NoMessageAt(position, message.error())));
    done(std::move(message));
  };
  if (position > ledger.state().last_message) return finish(Fail(Error{Code::kNotFound}));
  ledger.store().messages().Load({position}, 0,
                                 [finish](auto loaded) { finish(std::move(loaded.front())); });
}

Error NoMessageAt(Position position, const Error& cause) {
  if (cause.code == Code::kIo) return cause;
  return {Code::kNotFound, fmt::format("there is no intact message at position {}", Raw(position))};
}

void Search(Ledger& ledger, std::string_view topic_name, store::KeyQuery query,
            std::function<void(Result<store::Matches>)> done) {
  const broker::Topic* topic = ledger.state().topics.Find(topic_name);
  if (topic == nullptr || ledger.gate().committed() == Position{}) return done(store::Matches{});
  query.topic = topic->id;
  query.first = topic->last_queued;
  query.last = std::min(topic->last_queued, Position{Raw(ledger.gate().committed()) - 1});
  for (const broker::Queue& queue : topic->queues) {
    query.begins.push_back(queue.begin);
    if (queue.begin < queue.end) query.first = std::min(query.first, queue.front);
  }
  ledger.store().messages().Search(std::move(query), std::move(done));
}

std::vector<wire::Message> MessagesIn(std::string_view bytes) {
  std::vector<wire::Message> messages;
  for (ByteReader in(bytes); !in.rest().empty();) messages.push_back(wire::ReadMessage(in));
  return messages;
}

}  // namespace settle::node
