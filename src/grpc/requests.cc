#include "grpc/requests.h"

#include <algorithm>
#include <array>

#include "broker/names.h"
#include "grpc/access.h"
#include "grpc/handlers.h"
#include "grpc/sizes.h"

namespace settle::grpc {
namespace {

template <typename Request>
std::string_view TopicOf(const Request& request) {
  if constexpr (requires { request.messages(); }) {
    // The handler sees that the others are of the same.
    return request.messages().empty() ? std::string_view() : request.messages(0).topic().name();
  } else if constexpr (requires { request.message_queue(); }) {
    return request.message_queue().topic().name();
  } else if constexpr (requires { request.topic(); }) {
    return request.topic().name();
  } else {
    return {};
  }
}

template <typename Request>
Outcome<> ParseAndHandle(Call& call, Permission permission, Outcome<> (*handler)(Call&, Request&)) {
  alignas(std::max_align_t) std::array<char, 4 * kKiB> block;
  google::protobuf::Arena arena(block.data(), block.size());
  Request& request = *google::protobuf::Arena::CreateMessage<Request>(&arena);
  if (!request.ParseFromString(call.message)) {
    return Refuse(v2::BAD_REQUEST, "the request is not well-formed protobuf");
  }
  std::string_view group;
  if constexpr (requires { request.group(); }) group = request.group().name();
  SETTLE_TRY(CheckPermission(call.caller, permission, TopicOf(request), group));
  return handler(call, request);
}

template <auto Handler>
Outcome<> Run(Call& call, Permission permission) {
  return ParseAndHandle(call, permission, Handler);
}

Outcome<> RefusePulling(Call& /*call*/, Permission /*permission*/) {
  return Refuse(v2::UNSUPPORTED,
                "Settle does not serve pulls by offset over gRPC, and nor does RocketMQ: use a "
                "simple consumer, or a classic client");
}

Outcome<> RefuseLiteTopics(Call& /*call*/, Permission /*permission*/) {
  return Refuse(v2::UNSUPPORTED, "Settle does not have lite topics");
}

struct Request {
  std::string_view name;
  Permission permission;
  Outcome<> (*run)(Call&, Permission);
  Timing timing;
  Outcome<> (*check_size)(std::string_view) = CheckSmall;
};

using enum Permission;
using enum Timing;

// The busiest come first.
constexpr std::array kRequests = std::to_array<Request>({
    {"SendMessage", kSender, Run<HandleSend>, kOnCommit, CheckSendSize},
    {"AckMessage", kConsumer, Run<HandleAck>, kOnCommit},
    {"ReceiveMessage", kConsumer, Run<HandleReceive>, kOnCommit},
    {"EndTransaction", kSender, Run<HandleEndTransaction>, kOnCommit},
    {"ChangeInvisibleDuration", kConsumer, Run<HandleChangeInvisibleDuration>, kOnCommit},
    {"ForwardMessageToDeadLetterQueue", kConsumer, Run<HandleDeadLetter>, kOnCommit},
    {"RecallMessage", kSender, Run<HandleRecall>, kOnCommit},

    {"QueryRoute", kTopicUser, Run<HandleQueryRoute>, kAtOnce},
    {"QueryAssignment", kConsumer, Run<HandleQueryAssignment>, kAtOnce},
    {"Telemetry", kUser, Run<HandleTelemetry>, kAtOnce, CheckSettingsSize},
    {"Heartbeat", kUser, Run<HandleHeartbeat>, kAtOnce},
    {"NotifyClientTermination", kUser, Run<HandleTermination>, kAtOnce},

    {"PullMessage", kUser, RefusePulling, kAtOnce},
    {"UpdateOffset", kUser, RefusePulling, kAtOnce},
    {"GetOffset", kUser, RefusePulling, kAtOnce},
    {"QueryOffset", kUser, RefusePulling, kAtOnce},
    {"SyncLiteSubscription", kUser, RefuseLiteTopics, kAtOnce},
});

const Request* FindRequest(std::string_view path) {
  constexpr std::string_view kService = "/apache.rocketmq.v2.MessagingService/";
  if (!path.starts_with(kService)) return nullptr;
  const auto* found = std::ranges::find(kRequests, path.substr(kService.size()), &Request::name);
  return found != kRequests.end() ? found : nullptr;
}

Outcome<> Attempt(Call& call, const Request& request) {
  SETTLE_TRY(Authenticate(call));
  if (call.head.client_id.empty()) {
    return Refuse(v2::CLIENT_ID_REQUIRED, "the header x-mq-client-id is missing");
  }
  SETTLE_TRY(broker::CheckClientId(call.head.client_id));
  SETTLE_TRY(request.check_size(call.message));
  call.timing = request.timing;
  return request.run(call, request.permission);
}

}  // namespace

bool Dispatch(Call& call) {
  if (const Request* request = FindRequest(call.head.path)) {
    const Outcome<> outcome = Attempt(call, *request);
    if (!outcome && outcome.error().must_wait()) return false;
    if (!outcome) call.Finish(outcome);
  } else {
    call.Send({}, Order::Then::kSayUnknown);
  }
  std::string().swap(call.message);
  return true;
}

}  // namespace settle::grpc
