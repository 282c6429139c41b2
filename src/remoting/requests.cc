#include "remoting/requests.h"

#include <algorithm>
#include <array>

#include "remoting/handlers.h"

namespace settle::remoting {
namespace {

struct Request {
  wire::RequestCode code;
  Handler handler;
  Timing timing;
};

using enum wire::RequestCode;
using enum Timing;

// Every port serves all of these. The busiest come first.
constexpr std::array kRequests = std::to_array<Request>({
    {kSendShort, HandleSend, kOnCommit},
    {kSend, HandleSend, kOnCommit},
    {kSendBatch, HandleSend, kOnCommit},
    {kPull, HandlePull, kAtOnce},
    {kLitePull, HandlePull, kAtOnce},
    {kAck, HandleAck, kOnCommit},
    {kPop, HandlePop, kOnCommit},
    {kEndTransaction, HandleEndTransaction, kOnCommit},
    {kCommitOffset, HandleCommitOffset, kOnCommit},
    {kQueryOffset, HandleQueryOffset, kAtOnce},
    {kSendBack, HandleSendBack, kOnCommit},
    {kChangeInvisibleTime, HandleChangeInvisibleTime, kOnCommit},
    {kSendReply, HandleSendReply, kAtOnce},
    {kSendReplyShort, HandleSendReply, kAtOnce},
    {kRecall, HandleRecall, kOnCommit},

    {kMinOffset, HandleMinOffset, kAtOnce},
    {kMaxOffset, HandleMaxOffset, kAtOnce},
    {kSearchOffset, HandleSearchOffset, kAtOnce},
    {kEarliestStoreTime, HandleEarliestStoreTime, kAtOnce},
    {kFindMessages, HandleFindMessages, kAtOnce},
    {kViewMessage, HandleViewMessage, kOnCommit},

    {kHeartbeat, HandleHeartbeat, kAtOnce},
    {kUnregister, HandleUnregister, kAtOnce},
    {kListMembers, HandleListMembers, kAtOnce},
    {kCheckFilter, HandleCheckFilter, kAtOnce},
    {kQueryAssignment, HandleQueryAssignment, kAtOnce},
    {kSetConsumeMode, HandleSetConsumeMode, kOnCommit},
    {kLockQueues, HandleLockQueues, kOnCommit},
    {kUnlockQueues, HandleUnlockQueues, kOnCommit},

    {kRoute, HandleRoute, kAtOnce},
    {kClusterInfo, HandleClusterInfo, kAtOnce},
    {kPutTopic, HandlePutTopic, kOnCommit},
});

Status RefuseUnknown(Call& call) {
  return Fail(Code::kUnsupported, "Settle does not serve request code {}", call.header.code);
}

}  // namespace

bool Dispatch(Connection& connection, const wire::Frame& request) {
  const auto code = static_cast<wire::RequestCode>(request.header.code);
  const auto* found = std::ranges::find(kRequests, code, &Request::code);
  const Request entry = found != kRequests.end() ? *found : Request{code, RefuseUnknown, kAtOnce};

  Call call(connection, request, entry.timing);
  const Status status = entry.handler(call);
  if (status) return true;
  if (status.error().code == Code::kBusy) return false;
  call.Refuse(status.error());
  return true;
}

}  // namespace settle::remoting
