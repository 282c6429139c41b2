#include "node/routes.h"

#include "broker/names.h"
#include "broker/topics.h"

namespace settle::node {

Result<broker::TopicConfig> RouteOf(const broker::State& state, const broker::Rules& rules,
                                    std::string_view topic) {
  Result<broker::TopicConfig> config = broker::ConfigInEffect(state, rules, topic);
  if (config) return config;
  // Admin calls find the brokers through the route of one of these.
  if (topic == rules.cluster || topic == rules.broker ||
      (topic == broker::kTemplateTopic && rules.auto_create)) {
    return broker::TopicConfig{.name = std::string(topic),
                               .read_queues = broker::kTemplateQueues,
                               .write_queues = broker::kTemplateQueues};
  }
  return Fail(Code::kNoTopic, "{}", config.error().message);
}

}  // namespace settle::node
