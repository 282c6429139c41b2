#pragma once

#include <string_view>

#include "broker/audit.h"
#include "node/node.h"

// What a person does to topics and groups, by whichever protocol. Each is the broker's decision of
// the same name, and leaves an audit row if it changes or deletes something that was there.
// Requires: the signature has been checked.
namespace settle::node {

Result<const broker::Topic*> SaveTopic(Node& node, const broker::TopicConfig& config,
                                       const broker::Signature& by);
Status DeleteTopic(Node& node, std::string_view name, const broker::Signature& by);

Result<const broker::Group*> SaveGroup(Node& node, const broker::GroupConfig& config,
                                       const broker::Signature& by);
Status DeleteGroup(Node& node, std::string_view name, const broker::Signature& by);

}  // namespace settle::node
