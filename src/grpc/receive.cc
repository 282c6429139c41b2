#include "broker/receipts.h"
#include "grpc/client.h"
#include "grpc/handlers.h"
#include "grpc/policy.h"
#include "grpc/shown_message.h"
#include "grpc/values.h"
#include "node/lookups.h"

namespace settle::grpc {
namespace {

// For messages that their client would not or could not take. It may never be able to.
void GiveBackRefused(node::Ledger& ledger, GroupId id, std::vector<broker::Receipt> receipts) {
  ledger.DecideWhenRoom([id, receipts = std::move(receipts)](const broker::Decision& decision) {
    const broker::Group* group = decision.state.groups.Find(id);
    if (group == nullptr) return;
    for (const broker::Receipt& receipt : receipts) {
      const broker::Lease* lease = broker::FindLease(*group, receipt);
      if (lease == nullptr) continue;
      const Duration wait = WaitAfterFailure(group->config, lease->failures, 0ms);
      std::ignore = broker::GiveBack(decision, *group, receipt, wait, /*failed=*/true);
    }
  });
}

// A reply is a status, then each message, then the time.
struct ReceiveReply {
  v2::Resource topic;
  GroupId group{};
  Duration lease{};
  bool renewed = false;
  std::weak_ptr<void> client;

  void Send(Call& call, const node::Received& received) const;
  void Watch(Call& call, std::vector<broker::Receipt> receipts) const;
};

void ReceiveReply::Send(Call& call, const node::Received& received) const {
  constexpr size_t kEnoughBytes = 1 * kMiB;  // Only inflating can take a reply far past this.
  v2::ReceiveMessageResponse response;
  SetStatus(*response.mutable_status(), {});
  std::vector<std::string> responses = {response.SerializeAsString()};
  response.Clear();

  std::vector<broker::Receipt> sent;
  std::vector<broker::Receipt> unsent;
  size_t bytes = 0;
  for (const node::Received::Part& part : received.parts) {
    for (const wire::Message& message : part.messages) {
      const broker::Receipt receipt{part.queue, message.offset, received.issued_at,
                                    received.issued_at + lease};
      if (bytes >= kEnoughBytes || call.ended() || client.expired()) {
        unsent.push_back(receipt);
        continue;
      }
      v2::Message& shown = *response.mutable_message();
      shown.Clear();
      ShowMessage(message, topic, shown);
      shown.mutable_system_properties()->set_receipt_handle(broker::ReceiptText(group, receipt));
      SetTime(*shown.mutable_system_properties()->mutable_invisible_duration(), lease);
      bytes += responses.emplace_back(response.SerializeAsString()).size();
      sent.push_back(receipt);
    }
  }
  if (!unsent.empty()) node::GiveBackUnsent(call.node().ledger, group, std::move(unsent));
  if (sent.empty()) return call.Finish(Refuse(v2::MESSAGE_NOT_FOUND, "no new message"));

  response.Clear();
  SetTime(*response.mutable_delivery_timestamp(), received.issued_at);
  responses.push_back(response.SerializeAsString());
  Watch(call, std::move(sent));
  call.Send(std::move(responses), Order::Then::kFinish);
}

void ReceiveReply::Watch(Call& call, std::vector<broker::Receipt> receipts) const {
  if (renewed) {
    for (const auto& receipt : receipts) call.renewals().Keep(group, call.head.client_id, receipt);
  }
  call.on_cancelled = [&call, &renewals = call.renewals(), id = group,
                       receipts = std::move(receipts)] {
    for (const auto& receipt : receipts) renewals.Forget(id, receipt);
    const bool refused = call.answer_left() && !call.ended();
    (refused ? GiveBackRefused : node::GiveBackUnsent)(call.node().ledger, id, receipts);
  };
}

// It ends well before the deadline, or the client might drop messages that it has been leased.
Duration WaitOf(const Call& call, const v2::ReceiveMessageRequest& request) {
  const Duration left = call.head.time_left.value_or(1min);
  const Duration most = std::max<Duration>(left - 1s, left / 2);
  if (!request.has_long_polling_timeout()) return std::min<Duration>(most, 20s);
  return std::min(most, DurationOf(request.long_polling_timeout()));
}

}  // namespace

Outcome<> HandleReceive(Call& call, v2::ReceiveMessageRequest& request) {
  if (request.batch_size() < 1) return Refuse(v2::BAD_REQUEST, "the batch size must be 1 or more");
  broker::LeaseTerms terms{.time = node::Renewals::kTerm, .attempt_id = request.attempt_id()};
  if (!request.auto_renew()) {
    SETTLE_ASSIGN(terms.time, InvisibleTimeOf(request.invisible_duration(), 10s));
  }
  SETTLE_TRY(broker::CheckLeaseTerms(terms));
  node::Node& node = call.node();
  const v2::Resource& topic = request.message_queue().topic();
  wire::Subscription wanted = SubscriptionOf(topic, request.filter_expression());
  SETTLE_ASSIGN(broker::Filter filter, node.filters.Compile(wanted.language, wanted.expression));

  SETTLE_ASSIGN(const node::Seat seat,
                node::UseSeat(node.ledger, request.group().name(), topic.name(), 0));
  SETTLE_TRY(node::StartReceiving(node.ledger, node.offsets, seat, /*from_oldest=*/false));
  const ReceiveReply reply{topic, seat.group.id, terms.time, request.auto_renew(),
                           call.client().presence()};
  // A simple consumer names each queue of the route in turn, but means any.
  const int32_t queue = request.message_queue().id();
  const bool assigned = request.auto_renew() && queue >= 0;
  // Only a FIFO consumer is assigned single queues. On a new connection its settings may come late.
  terms.ordered = assigned || ReadsInOrder(call, seat.group.config);
  const auto withdrawn = [&call, client = reply.client] {
    return call.ended() || client.expired() || call.connection().service().draining();
  };

  const std::shared_ptr<Call> later =
      call.Defer(call.message.size() + broker::FilterFootprint(wanted.expression));
  node::ReceiveRequest receive{.group = seat.group.id,
                               .topic = seat.topic.id,
                               .queue = assigned ? std::optional(queue) : std::nullopt,
                               .filter = std::move(filter),
                               .max_messages = std::min(request.batch_size(), kMostReceived),
                               .terms = std::move(terms),
                               .wait = WaitOf(call, request),
                               .withdrawn = withdrawn};
  call.client().OnReceive(request.group().name(), std::move(wanted), request.auto_renew());
  node.leases.Receive(call.connection(), std::move(receive),
                      [later, reply](const Result<node::Received>& received) {
                        received ? reply.Send(*later, *received)
                                 : later->Finish(Fail(received.error()));
                      });
  return {};
}

}  // namespace settle::grpc
