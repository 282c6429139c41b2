#include "migrate/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/archive.h"
#include "base/hash_map.h"
#include "base/text.h"

namespace settle::migrate {
namespace {

// Empty if it can be.
std::string WhyNotCopied(std::string_view name, const SourceTopic& topic) {
  if (const Status named = wire::CheckName("its", name, wire::kMaxTopicBytes); !named) {
    return named.error().message;
  }
  if (topic.is_static) return "it is a static topic";
  const std::string* kind = FindIn(topic.attributes, std::string("queue.type"));
  if (kind != nullptr && *kind == "BatchCQ") return "its queues are of the type BatchCQ";
  for (int32_t number = 0; const Extent& queue : topic.queues) {
    if (topic.MayRead(number++) || queue.first == queue.end) continue;
    return topic.readable ? "it has messages past its read queues; add to those with `mqadmin "
                            "updateTopic`"
                          : "it is not readable; use `mqadmin updateTopicPerm -p 6`";
  }
  return {};
}

Status CheckTopics(const Source& source) {
  Names problems;
  for (const SourceBroker& broker : source) {
    for (const auto& [name, topic] : broker.topics) {
      const std::string why = topic.copied ? WhyNotCopied(name, topic) : "";
      if (!why.empty()) problems.insert(fmt::format("topic {}: {}", Quoted(name), why));
    }
    for (const std::string& group : std::views::keys(broker.groups)) {
      const Status named =
          wire::CheckName("group", group, wire::kMaxTopicBytes - kRetryPrefix.size());
      if (!named) problems.insert(named.error().message);
    }
  }
  if (problems.empty()) return {};
  return Fail(Code::kInvalid, "mend these, or leave them behind with --skip NAME: {}",
              fmt::join(problems, ". "));
}

using TopicPlans = std::map<std::string, wire::ImportedTopic, std::less<>>;

// Adds the queues that are written, or else the others.
void AddQueues(const SourceBroker& broker, bool written, const Target& target, TopicPlans& plans) {
  for (const auto& [name, topic] : broker.topics) {
    if (!topic.copied || topic.queues.empty()) continue;
    wire::ImportedTopic& plan = plans[name];
    if (plan.name.empty()) {
      plan.name = name;
      plan.readable = false;
      plan.attributes = topic.attributes;
    }
    plan.readable |= topic.readable;
    for (int32_t number = 0; number < std::ssize(topic.queues); ++number) {
      if ((topic.writable && number < topic.write_queues) != written) continue;
      plan.write_queues += written ? 1 : 0;
      const wire::ImportedQueue queue{SourceQueue{&broker, name, number}.Name(),
                                      topic.queues[number].first};
      const Stream* known = FindIn(target.streams, queue.stream);
      (known != nullptr ? plan.queues.at(known->queue) : plan.queues.emplace_back()) = queue;
    }
  }
}

// Posts the items in as few steps as Settle's limits allow. They are in order.
template <typename Step, typename Item>
Status PostInSteps(api_client::Client& settle, const std::vector<Item>& items) {
  // An item's parts take at least two bytes each, so this also bounds their number.
  constexpr size_t kStepBytes = 8 * wire::kMaxImportItems;
  for (auto next = items.begin(); next != items.end();) {
    std::vector<Item> some;
    for (size_t bytes = 0; next != items.end() && bytes < kStepBytes; ++next) {
      bytes += Encode(*next).size();
      some.push_back(*next);
    }
    SETTLE_TRY(Post(settle, Step{std::move(some)}));
  }
  return {};
}

}  // namespace

Result<std::vector<wire::ImportedTopic>> PlanTopics(const Source& source, const Target& target) {
  SETTLE_TRY(CheckTopics(source));
  TopicPlans plans;
  for (const Stream& stream : std::views::values(target.streams)) {
    if (stream.topic.empty()) continue;
    std::vector<wire::ImportedQueue>& queues = plans[stream.topic].queues;
    queues.resize(std::max<size_t>(queues.size(), stream.queue + 1));
    queues[stream.queue] = {stream.name, stream.first};
  }
  for (const bool written : {true, false}) {
    for (const SourceBroker& broker : source) AddQueues(broker, written, target, plans);
  }
  std::vector<wire::ImportedTopic> topics;
  for (wire::ImportedTopic& plan : std::views::values(plans)) {
    if (plan.name.empty()) continue;  // RocketMQ no longer has it.
    plan.read_queues = static_cast<int32_t>(plan.queues.size());
    plan.writable = plan.write_queues > 0;
    if (!plan.writable) plan.write_queues = plan.read_queues;
    topics.push_back(std::move(plan));
  }
  return topics;
}

std::vector<wire::ImportedGroup> PlanGroups(const Source& source, Target& target) {
  // Where brokers disagree, the first has its way.
  std::map<GroupOnTopic, wire::ImportedGroup> plans;
  for (const SourceBroker& broker : source) {
    for (const auto& [name, group] : broker.groups) plans.try_emplace({name}, group);
  }
  const auto plan_for = [&](const GroupOnTopic& reading,
                            const Stream* stream) -> wire::ImportedGroup* {
    const wire::ImportedGroup* group = FindIn(plans, GroupOnTopic{reading.group});
    if (group == nullptr || stream == nullptr) return nullptr;
    wire::ImportedGroup& plan = plans.try_emplace(reading, *group).first->second;
    plan.topic = reading.topic;
    return &plan;
  };
  for (const SourceBroker& broker : source) {
    for (const auto& [reading, offsets] : broker.progress.offsets) {
      for (const auto& [number, offset] : offsets) {
        const Stream* stream = target.Find({&broker, reading.topic, number});
        if (auto* plan = plan_for(reading, stream)) plan->offsets[stream->queue] = offset;
      }
    }
    for (const GroupOnTopic& reading : broker.by_lease) {
      if (auto* plan = plan_for(reading, target.Find({&broker, reading.topic}))) {
        plan->by_lease = true;
      }
    }
  }
  const auto groups = std::views::values(plans);
  return {groups.begin(), groups.end()};
}

Status PostTopics(api_client::Client& settle, const std::vector<wire::ImportedTopic>& topics) {
  return PostInSteps<wire::ImportTopics>(settle, topics);
}

Status PostGroups(api_client::Client& settle, const std::vector<wire::ImportedGroup>& groups) {
  return PostInSteps<wire::ImportGroups>(settle, groups);
}

}  // namespace settle::migrate
