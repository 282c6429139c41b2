#include "broker/topics.h"

#include <algorithm>

#include "base/text.h"
#include "broker/names.h"

namespace settle::broker {
namespace {

Status CheckQueueCounts(const State& state, const TopicConfig& config, size_t existing) {
  const auto [fewer, more] = std::minmax(config.read_queues, config.write_queues);
  if (fewer < 0 || more < 1 || more > kMaxQueuesPerTopic) {
    return Fail(Code::kInvalid, "topic '{}' must have 1 to {} queues", config.name,
                kMaxQueuesPerTopic);
  }
  if (state.queue_count - existing + more > kMaxQueues) {
    return Fail(Code::kForbidden, "no room for topic '{}': a broker holds at most {} queues",
                config.name, kMaxQueues);
  }
  return {};
}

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

}  // namespace

Result<TopicConfig> ConfigInEffect(const State& state, const Rules& rules, std::string_view name) {
  if (const Topic* topic = state.topics.Find(name)) return topic->config;
  SETTLE_TRY(CheckTopicName(name));
  const std::optional<std::string_view> owner = OwnerOfTopic(name);
  if (!rules.auto_create && !(owner && state.groups.Find(*owner) != nullptr)) {
    return Fail(Code::kNoTopic, "topic '{}' does not exist, and auto_create is off", name);
  }
  const int32_t queues = owner ? 1 : kDefaultQueues;
  return TopicConfig{
      .name = std::string(name), .read_queues = queues, .write_queues = queues, .automatic = true};
}

Result<const Topic*> UseTopic(const Decision& decision, std::string_view name) {
  if (const Topic* topic = decision.state.topics.Find(name)) return topic;
  SETTLE_ASSIGN(const TopicConfig config, ConfigInEffect(decision.state, decision.rules, name));
  return SaveTopic(decision, config);
}

Result<const Topic*> SaveTopic(const Decision& decision, const TopicConfig& config) {
  const Catalog<Topic>& topics = decision.state.topics;
  SETTLE_TRY(CheckTopicName(config.name));
  const Topic* existing = topics.Find(config.name);
  if (existing == nullptr && topics.size() >= kMaxTopics) {
    return Fail(Code::kForbidden, "no room for topic '{}': a broker holds at most {} topics",
                config.name, kMaxTopics);
  }
  SETTLE_TRY(
      CheckQueueCounts(decision.state, config, existing != nullptr ? existing->queues.size() : 0));

  const TopicId id = existing != nullptr ? existing->id : topics.next_id();
  if (existing == nullptr || existing->config != config) {
    decision.journal.Record(TopicSaved{id, config});
  }
  return &topics.At(id);
}

Result<QueueId> ReadableQueue(const Topic& topic, int32_t number) {
  const TopicConfig& config = topic.config;
  if (!config.readable) return Fail(Code::kForbidden, "topic '{}' is not readable", config.name);
  if (number < 0 || number >= config.read_queues) {
    return Fail(Code::kInvalid, "there is no queue {} to read: topic '{}' has {}", number,
                config.name, config.read_queues);
  }
  return QueueId{topic.id, number};
}

void Enqueue(const Decision& decision, const Topic& topic, wire::Message& message) {
  RecordMessage(decision, topic, message, /*queued=*/true);
}

void SetAside(const Decision& decision, const Topic& topic, wire::Message& message) {
  RecordMessage(decision, topic, message, /*queued=*/false);
}

}  // namespace settle::broker
