#include "broker/names.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"
#include "broker/rules.h"
#include "wire/message.h"

namespace settle::broker {
namespace {

constexpr std::string_view kRetryPrefix = "%RETRY%";
constexpr std::string_view kDeadLetterPrefix = "%DLQ%";
constexpr std::string_view kLeaseRetryPrefix = "#retries:";

std::optional<std::string_view> After(std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return {};
  return text.substr(prefix.size());
}

bool IsReservedTopic(std::string_view name) {
  constexpr std::array<std::string_view, 7> kReserved = {kTemplateTopic,
                                                         "SCHEDULE_TOPIC_XXXX",
                                                         "RMQ_SYS_TRANS_HALF_TOPIC",
                                                         "RMQ_SYS_TRANS_OP_HALF_TOPIC",
                                                         "TRANS_CHECK_MAX_TIME_TOPIC",
                                                         "SELF_TEST_TOPIC",
                                                         "OFFSET_MOVED_EVENT"};
  return name.starts_with("rmq_sys_") || std::ranges::find(kReserved, name) != kReserved.end();
}

}  // namespace

Status CheckTopicName(std::string_view name) {
  if (IsReservedTopic(name)) {
    return Fail(Code::kForbidden, "topic name {} is reserved by RocketMQ", Quoted(name));
  }
  return wire::CheckName("topic", name, wire::kMaxTopicBytes);
}

Status CheckGroupName(std::string_view name) {
  return wire::CheckName("group", name, wire::kMaxTopicBytes - kRetryPrefix.size());
}

Status CheckClientId(std::string_view id) {
  if (id.size() <= kMaxClientIdBytes) return {};
  return Fail(Code::kInvalid, "the client id is {} bytes; the limit is {}", id.size(),
              kMaxClientIdBytes);
}

Status CheckSourceName(std::string_view name) { return wire::CheckName("outbox", name, 64); }

Status CheckNote(std::string_view actor, std::string_view note) {
  if (actor.size() + note.size() <= kMaxNoteBytes) return {};
  return Fail(Code::kInvalid, "the actor and note take more than {} bytes", kMaxNoteBytes);
}

Status CheckText(std::string_view field, std::string_view text, size_t least, size_t most) {
  const auto is_control = [](unsigned char letter) { return std::iscntrl(letter) != 0; };
  if (text.size() >= least && text.size() <= most && std::ranges::none_of(text, is_control))
    return {};
  return Fail(Code::kInvalid, "field '{}' must be {} to {} bytes, with no control characters",
              field, least, most);
}

Status CheckTime(std::string_view field, Duration time, Duration least, Duration most) {
  if (time >= least && time <= most) return {};
  return Fail(Code::kInvalid, "field '{}' is {}, but must be {} to {}", field, time.count(),
              least.count(), most.count());
}

Status CheckAttributes(const Attributes& attributes) {
  size_t bytes = 0;
  for (const auto& [name, value] : attributes) bytes += name.size() + value.size() + 2;
  if (bytes <= kMaxAttributeBytes) return {};
  return Fail(Code::kInvalid, "the attributes are {} bytes; the limit is {}", bytes,
              kMaxAttributeBytes);
}

bool IsToolGroup(std::string_view group) {
  return group == "TOOLS_CONSUMER" || group == "__MONITOR_CONSUMER";
}

std::string ReplyTopicOf(std::string_view cluster) { return std::string(cluster) + "_REPLY_TOPIC"; }

std::string LeaseRetryTopicOf(GroupId group, TopicId topic) {
  return fmt::format("{}{}:{}", kLeaseRetryPrefix, Raw(topic), Raw(group));
}

std::optional<TopicId> SourceOfLeaseRetryTopic(std::string_view topic) {
  std::optional<std::string_view> ids = After(kLeaseRetryPrefix, topic);
  if (!ids) return {};
  return TopicId{ParseNumber<uint32_t>(TakeUntil(*ids, ":")).value_or(0)};
}

std::optional<GroupId> GroupOfLeaseRetryTopic(std::string_view topic) {
  std::optional<std::string_view> ids = After(kLeaseRetryPrefix, topic);
  if (!ids) return {};
  TakeUntil(*ids, ":");
  return GroupId{ParseNumber<uint32_t>(*ids).value_or(0)};
}

std::string RetryTopicOf(std::string_view group) { return std::string(kRetryPrefix) += group; }

std::string DeadLetterTopicOf(std::string_view group) {
  return std::string(kDeadLetterPrefix) += group;
}

std::optional<std::string_view> GroupOfRetryTopic(std::string_view topic) {
  return After(kRetryPrefix, topic);
}

std::optional<std::string_view> OwnerOfTopic(std::string_view topic) {
  const std::optional<std::string_view> group = GroupOfRetryTopic(topic);
  return group ? group : After(kDeadLetterPrefix, topic);
}

}  // namespace settle::broker
