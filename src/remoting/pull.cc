#include "broker/groups.h"
#include "broker/topics.h"
#include "remoting/handlers.h"
#include "remoting/seat.h"

namespace settle::remoting {
namespace {

wire::ResultCode ResultOfPull(node::Pulled::Outcome outcome) {
  switch (outcome) {
    case node::Pulled::Outcome::kFound:
      return wire::ResultCode::kSuccess;
    case node::Pulled::Outcome::kNothingNew:
      return wire::ResultCode::kNoNewMessage;
    case node::Pulled::Outcome::kNoMatch:
      return wire::ResultCode::kPullAgain;
    case node::Pulled::Outcome::kOffsetMoved:
      break;
  }
  return wire::ResultCode::kOffsetMoved;
}

void ReplyToPull(const Responder& responder, const Result<node::Pulled>& pulled) {
  if (!pulled) return responder.Refuse(pulled.error());
  responder.Reply(ResultOfPull(pulled->outcome),
                  Fields{{"nextBeginOffset", wire::Digits(pulled->page.next)},
                         {"minOffset", wire::Digits(pulled->begin)},
                         {"maxOffset", wire::Digits(pulled->end)},
                         {"suggestWhichBrokerId", "0"}},
                  pulled->page.messages);
}

}  // namespace

Status HandlePull(Call& call) {
  wire::FieldReader& in = call.fields;
  const auto flags = in.Number<int32_t>("sysFlag");
  node::PullRequest request{.offset = in.Number<int64_t>("queueOffset"),
                            .max_messages = in.Number<int32_t>("maxMsgNums"),
                            .store_host = call.connection().store_host()};
  if (const auto bytes = in.OptionalNumber<int32_t>("maxMsgBytes"); bytes > 0) {
    request.max_bytes = *bytes;
  }
  if ((flags & wire::kPullMayWait) != 0) {
    request.wait = Duration(in.Number<int64_t>("suspendTimeoutMillis"));
  }
  const auto commit = in.OptionalNumber<int64_t>("commitOffset");
  const int64_t version = in.OptionalNumber<int64_t>("subVersion").value_or(0);
  const std::string_view expression = in.OptionalText("subscription");
  std::string_view language = in.OptionalText("expressionType");
  if (language.empty()) language = wire::kTagLanguage;
  SETTLE_TRY(in.status());
  if (request.max_messages < 0) return Fail(Code::kInvalid, "field 'maxMsgNums' is negative");
  // The Go client's Poll() asks for none, and RocketMQ gives it one.
  request.max_messages = std::max(request.max_messages, 1);
  if ((flags & wire::kPullHasClassFilter) != 0) {
    return Fail(Code::kBadFilter, "class filters run clients' code on the server; use SQL92");
  }

  node::Node& node = call.node();
  SETTLE_ASSIGN(const node::Seat seat, ReadSeat(call));
  SETTLE_TRY(broker::CheckReadable(seat.topic, seat.queue.number));
  SETTLE_TRY(broker::CheckMayRead(seat.group, seat.group.broadcast));
  request.group = seat.group.id;
  request.queue = seat.queue;
  request.subscribed =
      (flags & wire::kPullHasExpression) == 0 || (flags & wire::kPullCommitsOffset) != 0;
  if ((flags & wire::kPullHasExpression) != 0) {
    SETTLE_ASSIGN(request.filter.filter, node.filters.Compile(language, expression));
  } else {
    SETTLE_ASSIGN(request.filter, node.filters.Subscribed(call.connection(), seat.group, seat.topic,
                                                          language, version));
  }
  // The next pull brings the offset again, so a failure here need not fail this one.
  if ((flags & wire::kPullCommitsOffset) != 0 && commit) {
    std::ignore = node.pulls.Commit(call.connection(), seat, *commit);
  }

  node.pulls.Pull(call.connection(), std::move(request),
                  [later = call.Defer(broker::FilterFootprint(expression))](const auto& pulled) {
                    ReplyToPull(*later, pulled);
                  });
  return {};
}

}  // namespace settle::remoting
