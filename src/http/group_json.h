#pragma once

#include "http/call.h"
#include "node/diagnosis.h"

namespace settle::http {

std::string_view NameOfFinding(node::Finding::Kind kind);

node::Meter::Flow FlowTo(const node::Node& node, const broker::Group& group);

json::object GroupRow(const node::Node& node, const broker::Group& group,
                      const node::GroupSummary& summary);
json::object GroupSettings(const broker::GroupConfig& config);

// With all that there is to say of it. If `topic` is not null, only its queues are listed.
void ReplyWithGroup(const Responder& responder, const broker::Group& group,
                    const broker::Topic* topic, int status = 200);

}  // namespace settle::http
