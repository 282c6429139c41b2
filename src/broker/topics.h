#pragma once

#include <string_view>

#include "base/result.h"
#include "broker/decision.h"

namespace settle::broker {

// What a topic made on first use gets, and so what its route promises before then.
constexpr int32_t kDefaultQueues = 4;

// The topic's config, or the one that its first use would give it. Fails with kNoTopic if it
// does not exist and using it would not create it.
Result<TopicConfig> ConfigInEffect(const State& state, const Rules& rules, std::string_view name);

// Finds a topic, or creates it on first use.
Result<const Topic*> UseTopic(const Decision& decision, std::string_view name);

// Creates or alters a topic.
Result<const Topic*> SaveTopic(const Decision& decision, const TopicConfig& config);

// The queue, if consumers may read it.
Result<QueueId> ReadableQueue(const Topic& topic, int32_t number);

// Records a message at the end of its queue, and fills in its topic, offset, time and position.
void Enqueue(const Decision& decision, const Topic& topic, wire::Message& message);

// The same for one that is to wait, outside any queue.
void SetAside(const Decision& decision, const Topic& topic, wire::Message& message);

}  // namespace settle::broker
