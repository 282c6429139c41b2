#include "node/topic_list.h"

#include <algorithm>

#include "base/text.h"
#include "broker/names.h"
#include "node/routes.h"

namespace settle::node {

std::vector<std::string> ListTopics(const broker::State& state, const broker::Rules& rules) {
  std::vector<std::string> names;
  const auto add_if_unstored = [&](const std::string& name) {
    if (state.topics.Find(name) == nullptr && RouteOf(state, rules, name)) names.push_back(name);
  };
  for (const std::string& name : SystemTopics(rules)) add_if_unstored(name);
  for (const broker::Topic& topic : state.topics.all()) {
    if (!broker::IsLeaseRetryTopic(topic.config.name)) names.push_back(topic.config.name);
  }
  for (const broker::Group& group : state.groups.all()) {
    if (!group.readings.empty()) add_if_unstored(broker::RetryTopicOf(group.config.name));
  }
  return names;
}

std::vector<std::string> SystemTopics(const broker::Rules& rules) {
  std::vector<std::string> names = {rules.cluster, std::string(broker::kTemplateTopic),
                                    std::string(broker::kTraceTopic),
                                    broker::ReplyTopicOf(rules.cluster)};
  if (rules.broker != rules.cluster) names.push_back(rules.broker);
  return names;
}

Result<broker::TopicConfig> ListedConfig(const broker::State& state, const broker::Rules& rules,
                                         std::string_view topic) {
  if (const broker::Topic* stored = FindListed(state, topic)) return stored->config;
  const std::optional<std::string_view> group = broker::GroupOfRetryTopic(topic);
  if ((group && state.groups.Find(*group) != nullptr) ||
      std::ranges::count(SystemTopics(rules), topic) > 0) {
    return RouteOf(state, rules, topic);
  }
  return Fail(Code::kNoTopic, "topic {} does not exist", Quoted(topic));
}

const broker::Topic* FindListed(const broker::State& state, std::string_view topic) {
  return broker::IsLeaseRetryTopic(topic) ? nullptr : state.topics.Find(topic);
}

}  // namespace settle::node
