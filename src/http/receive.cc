#include "broker/groups.h"
#include "broker/names.h"
#include "http/filters.h"
#include "http/handlers.h"
#include "http/leasing.h"
#include "http/message_json.h"
#include "node/lease_replies.h"
#include "node/lookups.h"

namespace settle::http {
namespace {

// Only inflating can take a reply past this.
constexpr size_t kEnoughBodyBytes = 4 * kMiB;

void ReplyWithMessages(const Responder& responder, const node::Received& received) {
  if (!responder.connection().open())
    return node::GiveBackUnsent(responder.node().ledger, received);
  json::object body = LargeObject();
  json::array& messages = body["messages"].emplace_array();
  const auto add = [&](const wire::Message& message, const broker::Receipt& receipt) {
    json::object& shown = messages.emplace_back(nullptr).emplace_object();
    AddLabels(shown, message);
    const size_t body_bytes = AddContent(shown, message);
    shown["attempt"] = int64_t{message.reconsume_count} + 1;
    shown["receipt"] = broker::ReceiptText(received.group, receipt);
    return body_bytes;
  };
  node::FillReply(responder.node().ledger, received, kEnoughBodyBytes, add);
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
  const bool replace_filter = in.Flag("replace_filter").value_or(false);
  SETTLE_TRY(in.Finish());
  node::Node& node = call.node();
  SETTLE_ASSIGN(request.filter, filter.Compile(node));
  SETTLE_TRY(About("topic", broker::CheckTopicName(call.Part("topic"))));
  SETTLE_TRY(About("group", broker::CheckGroupName(call.Part("group"))));

  SETTLE_ASSIGN(const node::Seat seat,
                node::UseSeat(node.ledger, call.Part("group"), call.Part("topic"), 0));
  SETTLE_TRY(node::StartReceiving(node.ledger, node.offsets, seat, /*from_oldest=*/true));
  const wire::Subscription wanted{.language = filter.language, .expression = filter.expression};
  SETTLE_TRY(node.ledger.Decide([&](const broker::Decision& decision) {
    return broker::KeepToOneFilter(decision, seat.group, seat.topic, wanted, replace_filter);
  }));
  request.group = seat.group.id;
  request.topic = seat.topic.id;
  // Once its filter has been replaced, it would pass over what the group now wants.
  request.withdrawn = [&node, id = request.group, topic = request.topic, wanted] {
    const broker::Group* group = node.ledger.state().groups.Find(id);
    return group == nullptr || !broker::HasFilter(*group, topic, wanted);
  };

  call.connection().ChargeForRequest(call.request.body.size() +
                                     broker::FilterFootprint(filter.expression));
  node.leases.Receive(call.connection(), std::move(request),
                      [later = call.Defer()](const Result<node::Received>& received) {
                        received ? ReplyWithMessages(later, *received)
                                 : later.Refuse(received.error());
                      });
  return {};
}

}  // namespace settle::http
