#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/ids.h"
#include "base/result.h"
#include "broker/configs.h"

namespace settle::broker {

// The topic whose route clients borrow when their own has none.
constexpr std::string_view kTemplateTopic = "TBW102";
constexpr int kTemplateQueues = 8;

constexpr std::string_view kTraceTopic = "RMQ_SYS_TRACE_TOPIC";

// Also refuses the names that RocketMQ keeps for its own machinery.
Status CheckTopicName(std::string_view name);
Status CheckGroupName(std::string_view name);
Status CheckSourceName(std::string_view name);
Status CheckClientId(std::string_view id);
Status CheckNote(std::string_view actor, std::string_view note);
Status CheckAttributes(const Attributes& attributes);

// Fails with kInvalid, naming the field, unless the text has from `least` to `most` bytes and no
// control characters.
Status CheckText(std::string_view field, std::string_view text, size_t least, size_t most);
Status CheckTime(std::string_view field, Duration time, Duration least, Duration most);

// Whether RocketMQ's tools read under this name. Such a group always exists, and holds nothing.
bool IsToolGroup(std::string_view group);

std::string ReplyTopicOf(std::string_view cluster);

std::string RetryTopicOf(std::string_view group);
std::string DeadLetterTopicOf(std::string_view group);

std::optional<std::string_view> GroupOfRetryTopic(std::string_view topic);
// The group whose retries or dead letters this topic holds.
std::optional<std::string_view> OwnerOfTopic(std::string_view topic);

// Where a group that reads a topic by lease gets its retries. No client can name such a topic.
std::string LeaseRetryTopicOf(GroupId group, TopicId topic);
std::optional<TopicId> SourceOfLeaseRetryTopic(std::string_view topic);
std::optional<GroupId> GroupOfLeaseRetryTopic(std::string_view topic);
inline bool IsLeaseRetryTopic(std::string_view topic) {
  return SourceOfLeaseRetryTopic(topic).has_value();
}

}  // namespace settle::broker
