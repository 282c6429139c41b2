#include "broker/receipts.h"

#include "base/text.h"

namespace settle::broker {

std::string ReceiptText(GroupId group, const Receipt& receipt) {
  return fmt::format("{}-{}-{}-{}-{}-{}", Raw(group), Raw(receipt.queue.topic),
                     receipt.queue.number, receipt.offset, ToMillis(receipt.issued_at),
                     ToMillis(receipt.until));
}

std::optional<Receipt> ReadReceipt(const State& state, GroupId group, TopicId topic,
                                   std::string_view text) {
  const auto owner = ParseNumber<uint32_t>(TakeUntil(text, "-"));
  const auto source = ParseNumber<uint32_t>(TakeUntil(text, "-"));
  const auto number = ParseNumber<int32_t>(TakeUntil(text, "-"));
  const auto offset = ParseNumber<int64_t>(TakeUntil(text, "-"));
  const auto issued_at = ParseNumber<int64_t>(TakeUntil(text, "-"));
  const auto until = ParseNumber<int64_t>(text);
  if (owner != Raw(group) || !source || !number || !offset || !issued_at || !until) {
    return std::nullopt;
  }
  const QueueId queue{TopicId{*source}, *number};
  if (queue.topic != topic && queue != LeaseRetryQueue(state, group, topic)) return std::nullopt;
  return Receipt{queue, *offset, FromMillis(*issued_at), FromMillis(*until)};
}

Result<Holder> FindHolder(const State& state, std::string_view group_name,
                          std::string_view topic_name) {
  const Group* group = state.groups.Find(group_name);
  const Topic* topic = state.topics.Find(topic_name);
  if (group == nullptr) return Fail(Code::kNoGroup, "group {} does not exist", Quoted(group_name));
  if (group->callback) return Fail(Code::kForbidden, "group '{}' is a callback", group_name);
  if (topic == nullptr) return Fail(Code::kNoTopic, "topic {} does not exist", Quoted(topic_name));
  return Holder{*group, *topic};
}

}  // namespace settle::broker
