#include "broker/topics.h"
#include "grpc/handlers.h"
#include "grpc/kinds.h"
#include "grpc/policy.h"

namespace settle::grpc {
namespace {

// Asking creates nothing. It may be a producer that asks, so even a deleted topic has a route.
Result<broker::TopicConfig> ConfigToRoute(const Call& call, const v2::Resource& topic) {
  const node::Ledger& ledger = call.node().ledger;
  return broker::ConfigInEffect(ledger.state(), ledger.rules(), topic.name(), broker::Use::kSend);
}

// Clients are sent back to whatever they dialled, so forwarded ports and balancers work.
Outcome<v2::MessageQueue> QueueHere(const Call& call, const v2::Resource& topic,
                                    const v2::Endpoints& dialled) {
  constexpr size_t kMostBytes = 1 * kKiB;  // They are repeated for each queue.
  if (dialled.addresses().empty() || dialled.ByteSizeLong() + topic.ByteSizeLong() > kMostBytes) {
    return Refuse(v2::ILLEGAL_ACCESS_POINT,
                  "the endpoints must name an address, and with the topic take at most {} bytes",
                  kMostBytes);
  }
  v2::MessageQueue queue;
  *queue.mutable_topic() = topic;
  queue.mutable_broker()->set_name(call.node().ledger.rules().broker);
  *queue.mutable_broker()->mutable_endpoints() = dialled;
  return queue;
}

v2::MessageQueue::Permission PermissionOf(bool readable, bool writable) {
  if (readable) return writable ? v2::MessageQueue::READ_WRITE : v2::MessageQueue::READ;
  return writable ? v2::MessageQueue::WRITE : v2::MessageQueue::NONE;
}

}  // namespace

Outcome<> HandleQueryRoute(Call& call, v2::QueryRouteRequest& request) {
  SETTLE_ASSIGN(const broker::TopicConfig config, ConfigToRoute(call, request.topic()));
  SETTLE_ASSIGN(v2::MessageQueue queue, QueueHere(call, request.topic(), request.endpoints()));
  for (const v2::MessageType kind : KindsTakenBy(config)) queue.add_accept_message_types(kind);
  const bool writable = config.writable && !call.node().ledger.state().draining;

  v2::QueryRouteResponse response;
  for (int32_t id = 0; id < std::max(config.read_queues, config.write_queues); ++id) {
    queue.set_id(id);
    queue.set_permission(PermissionOf(config.readable && id < config.read_queues,
                                      writable && id < config.write_queues));
    *response.add_message_queues() = queue;
  }
  call.Reply(response);
  return {};
}

// Leases divide the work, so every member is assigned everything.
Outcome<> HandleQueryAssignment(Call& call, v2::QueryAssignmentRequest& request) {
  SETTLE_ASSIGN(const broker::TopicConfig config, ConfigToRoute(call, request.topic()));
  if (!config.readable || config.read_queues == 0) {
    return Refuse(v2::FORBIDDEN, "topic '{}' is not readable", config.name);
  }
  SETTLE_ASSIGN(v2::MessageQueue queue, QueueHere(call, request.topic(), request.endpoints()));
  queue.set_permission(PermissionOf(/*readable=*/true, config.writable));

  // A FIFO consumer works through each reply in turn, so one queue's failure would delay those that
  // came with it. But each assignment takes one of its connection's calls.
  constexpr int32_t kMostApart = 64;
  const bool apart = config.read_queues <= kMostApart &&
                     ReadsInOrder(call, ConfigOfGroup(call, request.group().name()));
  v2::QueryAssignmentResponse response;
  for (int32_t id = 0; id < (apart ? config.read_queues : 1); ++id) {
    queue.set_id(apart ? id : -1);
    *response.add_assignments()->mutable_message_queue() = queue;
  }
  call.Reply(response);
  return {};
}

}  // namespace settle::grpc
