#include <boost/json.hpp>

#include "broker/topics.h"
#include "node/lookups.h"
#include "remoting/handlers.h"
#include "wire/json_body.h"

namespace settle::remoting {
namespace {

struct LockRequest {
  std::string group;
  std::string client_id;
  std::vector<std::pair<std::string, int32_t>> queues;
};

Result<LockRequest> DecodeLockRequest(std::string_view body) {
  return wire::ReadJsonBody(body, [](const wire::JsonObject& json) {
    LockRequest request{json.Text("consumerGroup"), json.Text("clientId")};
    for (const wire::JsonObject& queue : json.Objects("mqSet")) {
      request.queues.emplace_back(queue.Text("topic"), queue.Int32("queueId"));
    }
    return request;
  });
}

Result<LockRequest> ReadLockRequest(const Call& call) {
  SETTLE_ASSIGN(LockRequest request, DecodeLockRequest(call.body));
  SETTLE_TRY(call.caller.Check(broker::Right::Kind::kGroup, request.group));
  std::erase_if(request.queues, [&call](const auto& queue) {
    return !call.caller.May(broker::Right::Kind::kRead, queue.first);
  });
  return request;
}

}  // namespace

// The reply lists what is granted, so a queue that cannot be read is just left out.
Status HandleLockQueues(Call& call) {
  SETTLE_ASSIGN(const LockRequest request, ReadLockRequest(call));
  node::Node& node = call.node();
  std::vector<QueueId> queues;
  for (const auto& [topic, number] : request.queues) {
    const Result<node::Seat> seat = node::UseSeat(node.ledger, request.group, topic, number);
    if (seat && broker::CheckReadable(seat->topic, number)) queues.push_back(seat->queue);
  }
  SETTLE_ASSIGN(queues, node.queue_locks.Lock(call.connection(), request.group, request.client_id,
                                              std::move(queues)));

  boost::json::array granted;
  for (const QueueId queue : queues) {
    granted.push_back({{"brokerName", node.ledger.rules().broker},
                       {"queueId", queue.number},
                       {"topic", node.ledger.state().topics.At(queue.topic).config.name}});
  }
  call.Reply({}, serialize(boost::json::object{{"lockOKMQSet", std::move(granted)}}));
  return {};
}

Status HandleUnlockQueues(Call& call) {
  SETTLE_ASSIGN(const LockRequest request, ReadLockRequest(call));
  node::Node& node = call.node();
  std::vector<QueueId> queues;
  for (const auto& [name, number] : request.queues) {
    const broker::Topic* topic = node.ledger.state().topics.Find(name);
    if (topic != nullptr) queues.push_back({topic->id, number});
  }
  SETTLE_TRY(node.queue_locks.Unlock(call.connection(), request.group, request.client_id,
                                     std::move(queues)));
  call.Reply();
  return {};
}

}  // namespace settle::remoting
