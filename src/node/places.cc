#include "node/places.h"

#include "broker/names.h"

namespace settle::node {

Place PlaceOf(const broker::State& state, const wire::StoredMessage& stored) {
  using enum Place::Kind;
  const std::string_view topic = stored.message.topic;
  if (const std::optional<GroupId> id = broker::GroupOfLeaseRetryTopic(topic)) {
    const broker::Group* group = state.groups.Find(*id);
    return {kRetry, group != nullptr ? group->config.name : ""};
  }
  if (const std::optional<std::string_view> owner = broker::OwnerOfTopic(topic)) {
    return {broker::GroupOfRetryTopic(topic) ? kRetry : kDeadLetter, std::string(*owner)};
  }
  if (stored.queued) return {kQueue};
  const int32_t bits = stored.message.system_flags & wire::kTransactionBits;
  return {bits == wire::kTransactionPrepared ? kTransaction : kTimer};
}

}  // namespace settle::node
