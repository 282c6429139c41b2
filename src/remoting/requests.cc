#include "remoting/requests.h"

#include <algorithm>
#include <array>
#include <ranges>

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
    {kWipeWritePerm, HandleWipeWritePerm, kOnCommit},
    {kAddWritePerm, HandleAddWritePerm, kOnCommit},

    {kPutTopic, HandlePutTopic, kOnCommit},
    {kPutTopics, HandlePutTopics, kOnCommit},
    {kDeleteTopic, HandleDeleteTopic, kOnCommit},
    {kDeleteRoute, HandleDeleteRoute, kOnCommit},
    {kTopicConfig, HandleTopicConfig, kOnCommit},
    {kTopicConfigs, HandleTopicConfigs, kOnCommit},

    {kPutGroup, HandlePutGroup, kOnCommit},
    {kPutGroups, HandlePutGroups, kOnCommit},
    {kDeleteGroup, HandleDeleteGroup, kOnCommit},
    {kGroupConfig, HandleGroupConfig, kOnCommit},
    {kGroupConfigs, HandleGroupConfigs, kOnCommit},

    {kListTopics, HandleListTopics, kOnCommit},
    {kListClusterTopics, HandleListTopics, kOnCommit},
    {kListSystemTopics, HandleListSystemTopics, kOnCommit},
    {kListBrokerSystemTopics, HandleListSystemTopics, kOnCommit},
    {kListTopicsOfGroup, HandleListTopicsOfGroup, kOnCommit},
    {kListReaders, HandleListReaders, kOnCommit},

    {kTopicStatus, HandleTopicStatus, kOnCommit},
    {kGroupProgress, HandleGroupProgress, kOnCommit},
    {kAllProgress, HandleAllProgress, kOnCommit},
    {kResetOffsets, HandleResetOffsets, kOnCommit},

    {kConsumerConnections, HandleConsumerConnections, kAtOnce},
    {kProducerConnections, HandleProducerConnections, kAtOnce},
    {kListProducers, HandleListProducers, kAtOnce},
    {kConsumerStatus, HandleConsumerStatus, kAtOnce},
    {kConsumeDirectly, HandleConsumeDirectly, kAtOnce},
    {kMemberOffsets, HandleMemberOffsets, kAtOnce},

    {kBrokerStatus, HandleBrokerStatus, kAtOnce},
    {kTraffic, HandleTraffic, kAtOnce},
    {kBrokerConfig, HandleBrokerConfig, kAtOnce},
    {kNameServerConfig, HandleNameServerConfig, kAtOnce},

    {kPutRegistryEntry, HandlePutRegistryEntry, kOnCommit},
    {kDeleteRegistryEntry, HandleDeleteRegistryEntry, kOnCommit},
    {kRegistryEntry, HandleRegistryEntry, kOnCommit},
    {kRegistryEntries, HandleRegistryEntries, kOnCommit},
});

}  // namespace

bool Dispatch(Connection& connection, const wire::Frame& request) {
  const auto code = static_cast<wire::RequestCode>(request.header.code);
  const auto* found = std::ranges::find(kRequests, code, &Request::code);
  const Request entry = found != kRequests.end() ? *found : Request{code, RefuseUnserved, kAtOnce};

  Call call(connection, request, entry.timing);
  const Status status = entry.handler(call);
  if (status) return true;
  if (status.error().code == Code::kBusy) return false;
  call.Refuse(status.error());
  return true;
}

std::vector<wire::RequestCode> ServedRequests() {
  const auto codes = kRequests | std::views::transform(&Request::code);
  return {codes.begin(), codes.end()};
}

}  // namespace settle::remoting
