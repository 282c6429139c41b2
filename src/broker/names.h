#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace settle::broker {

// The topic whose route clients borrow when their own has none.
constexpr std::string_view kTemplateTopic = "TBW102";
constexpr int kTemplateQueues = 8;

// Also refuses the names that RocketMQ keeps for its own machinery.
Status CheckTopicName(std::string_view name);
Status CheckGroupName(std::string_view name);
Status CheckClientId(std::string_view id);

std::string RetryTopicOf(std::string_view group);
std::string DeadLetterTopicOf(std::string_view group);

std::optional<std::string_view> GroupOfRetryTopic(std::string_view topic);
// The group whose retries or dead letters this topic holds.
std::optional<std::string_view> OwnerOfTopic(std::string_view topic);

}  // namespace settle::broker
