#pragma once

#include "node/lookups.h"
#include "remoting/call.h"

namespace settle::remoting {

// The group, topic and queue that a consumer's request names. Read its other fields first, so that
// a malformed request creates nothing.
inline Result<node::Seat> ReadSeat(Call& call) {
  const std::string_view group = call.fields.Text("consumerGroup");
  const std::string_view topic = call.fields.Text("topic");
  const auto queue = call.fields.Number<int32_t>("queueId");
  SETTLE_TRY(call.fields.status());
  return node::UseSeat(call.node().ledger, group, topic, queue);
}

}  // namespace settle::remoting
