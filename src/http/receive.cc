#include "broker/names.h"
#include "http/filters.h"
#include "http/handlers.h"
#include "http/leasing.h"
#include "http/message_json.h"
#include "node/lookups.h"

namespace settle::http {
namespace {

// Only inflating can take a reply past this.
constexpr size_t kEnoughBodyBytes = 4 * kMiB;

void ReplyWithMessages(const Responder& responder, GroupId group, Duration lease,
                       const node::Received& received) {
  json::array messages;
  std::vector<broker::Receipt> unsent;
  size_t body_bytes = 0;
  for (const node::Received::Part& part : received.parts) {
    for (const wire::Message& message : part.messages) {
      const broker::Receipt receipt{part.queue, message.offset, received.issued_at,
                                    received.issued_at + lease};
      if (body_bytes >= kEnoughBodyBytes || !responder.connection().open()) {
        unsent.push_back(receipt);
        continue;
      }
      json::object shown = MessageJson(message, body_bytes);
      shown["attempt"] = int64_t{message.reconsume_count} + 1;
      shown["receipt"] = broker::ReceiptText(group, receipt);
      messages.push_back(std::move(shown));
    }
  }
  if (!unsent.empty()) node::GiveBackUnsent(responder.node().ledger, group, std::move(unsent));
  json::object body;
  body["messages"] = std::move(messages);
  responder.Reply(body);
}

}  // namespace

Status HandleReceive(Call& call) {
  Fields& in = call.fields;
  const Duration lease = ReadLeaseTime(in);
  node::ReceiveRequest request{
      .max_messages = static_cast<int>(in.Number("max", 1, kMostReceived).value_or(1)),
      .terms = {.time = lease, .ordered = in.Flag("ordered").value_or(false)},
      .wait = Duration(in.Number("wait_ms", 0, node::LongPolls::kLongestWait.count()).value_or(0))};
  const GivenFilter filter = GivenFilter::Read(in);
  SETTLE_TRY(in.Finish());
  node::Node& node = call.node();
  SETTLE_ASSIGN(request.filter, filter.Compile(node));
  SETTLE_TRY(About("topic", broker::CheckTopicName(call.Part("topic"))));
  SETTLE_TRY(About("group", broker::CheckGroupName(call.Part("group"))));

  SETTLE_ASSIGN(const node::Seat seat,
                node::UseSeat(node.ledger, call.Part("group"), call.Part("topic"), 0));
  SETTLE_TRY(node::StartReceiving(node.ledger, node.offsets, seat, /*from_oldest=*/true));
  request.group = seat.group.id;
  request.topic = seat.topic.id;

  call.connection().ChargeForRequest(call.request.body.size() +
                                     broker::FilterFootprint(filter.expression));
  node.leases.Receive(
      call.connection(), std::move(request),
      [later = call.Defer(), group = seat.group.id, lease](const Result<node::Received>& received) {
        received ? ReplyWithMessages(later, group, lease, *received)
                 : later.Refuse(received.error());
      });
  return {};
}

}  // namespace settle::http
