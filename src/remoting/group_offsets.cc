#include "broker/groups.h"
#include "remoting/handlers.h"
#include "remoting/seat.h"

namespace settle::remoting {

Status HandleCommitOffset(Call& call) {
  const auto offset = call.fields.Number<int64_t>("commitOffset");
  SETTLE_ASSIGN(const node::Seat seat, ReadSeat(call));
  node::Offsets& offsets = call.node().offsets;
  SETTLE_TRY(offsets.Commit(seat.group, seat.queue, offset));
  if (!call.is_one_way()) SETTLE_TRY(offsets.Flush());
  call.Reply();
  return {};
}

Status HandleQueryOffset(Call& call) {
  const bool may_assume_start = call.fields.Flag("setZeroIfNotFound", true);
  SETTLE_ASSIGN(const node::Seat seat, ReadSeat(call));
  const node::Node& node = call.node();
  std::optional<QueueOffset> offset = node.offsets.Find(seat.group, seat.queue);
  if (!offset && may_assume_start) {
    offset = broker::StartOfNewGroup(node.ledger.state(), node.ledger.rules(), seat.queue);
  }
  if (!offset) {
    return Fail(Code::kNotFound, "group '{}' has no offset in this queue", seat.group.config.name);
  }
  call.Reply({{"offset", wire::Digits(*offset)}});
  return {};
}

}  // namespace settle::remoting
