#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "broker/leases.h"

// Receipts as clients hold them.
namespace settle::broker {

// With the group in it, it cannot end another group's lease.
std::string ReceiptText(GroupId group, const Receipt& receipt);

// Nothing if it is malformed, or is not of this group and topic.
std::optional<Receipt> ReadReceipt(const State& state, GroupId group, TopicId topic,
                                   std::string_view text);

// Who presents a receipt, and for what.
struct Holder {
  const Group& group;
  const Topic& topic;
};

// Fails if either does not exist, or the group's receipts are not for clients.
Result<Holder> FindHolder(const State& state, std::string_view group_name,
                          std::string_view topic_name);

}  // namespace settle::broker
