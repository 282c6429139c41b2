#include "remoting/handlers.h"
#include "remoting/pop_handle.h"
#include "wire/edited_message.h"

namespace settle::remoting {
namespace {

constexpr int kMostPopped = 32;

struct PopReply {
  TopicId topic{};
  std::string topic_name;
  PopHandle handle;

  void Send(const Responder& responder, const node::Received& received);
};

// Clients can make handles only for messages of the topic itself, so a retry carries its own.
void PopReply::Send(const Responder& responder, const node::Received& received) {
  const wire::Digits remaining(received.remaining);
  if (received.parts.empty()) {
    return responder.Reply(wire::ResultCode::kPollingTimedOut, Fields{{"restNum", remaining}});
  }
  handle.issued_at = received.issued_at;
  std::string body;
  std::string starts;
  std::string offsets;
  for (const node::Received::Part& part : received.parts) {
    handle.retry = part.queue.topic != topic;
    const std::string label =
        fmt::format("{}{:d} {} ", starts.empty() ? "" : ";", handle.retry, part.queue.number);
    starts.append(label).append(wire::Digits(part.messages.front().offset));
    offsets += label;
    body.reserve(body.size() + part.bytes->size());
    for (const wire::Message& message : part.messages) {
      offsets.append(wire::Digits(message.offset)) += ',';
      if (!handle.retry) {
        wire::AppendMessage(body, message);
        continue;
      }
      wire::EditedMessage retry(message);
      retry.message.topic = topic_name;
      retry.Set(wire::property::kPopHandle, handle.ToText(responder.node().ledger.rules().broker,
                                                          message.queue, message.offset));
      wire::AppendMessage(body, retry.message);
    }
    offsets.pop_back();
  }
  responder.Reply({{"popTime", wire::Digits(ToMillis(handle.issued_at))},
                   {"invisibleTime", wire::Digits(handle.time.count())},
                   {"reviveQid", wire::Digits(handle.revive_queue())},
                   {"restNum", remaining},
                   {"startOffsetInfo", starts},
                   {"msgOffsetInfo", offsets}},
                  body);
}

}  // namespace

Status HandlePop(Call& call) {
  wire::FieldReader& in = call.fields;
  const std::string_view group_name = in.Text("consumerGroup");
  const std::string_view topic_name = in.Text("topic");
  const bool from_oldest = in.Number<int32_t>("initMode") == 0;
  node::ReceiveRequest request{.queue = in.Number<int32_t>("queueId"),
                               .max_messages = in.Number<int32_t>("maxMsgNums"),
                               .terms = {.time = Duration(in.Number<int64_t>("invisibleTime")),
                                         .ordered = in.Flag("order", false),
                                         .attempt_id = std::string(in.OptionalText("attemptId"))},
                               .wait = Duration(in.Number<int64_t>("pollTime")),
                               .store_host = call.connection().store_host()};
  SETTLE_TRY(in.status());
  if (request.queue < 0) request.queue.reset();
  if (request.max_messages < 1 || request.max_messages > kMostPopped) {
    return Fail(Code::kInvalid, "field 'maxMsgNums' must be 1 to {}", kMostPopped);
  }
  SETTLE_TRY(broker::CheckLeaseTerms(request.terms));
  node::Node& node = call.node();
  const std::string_view language = in.OptionalText("expType");
  const std::string_view expression = in.OptionalText("exp");
  SETTLE_ASSIGN(request.filter,
                node.filters.Compile(language.empty() ? wire::kTagLanguage : language, expression));

  SETTLE_ASSIGN(const node::Seat seat,
                node::UseSeat(node.ledger, group_name, topic_name, request.queue.value_or(0)));
  SETTLE_TRY(node::StartReceiving(node.ledger, node.offsets, seat, from_oldest));
  request.group = seat.group.id;
  request.topic = seat.topic.id;

  PopReply reply{request.topic,
                 std::string(topic_name),
                 {.time = request.terms.time, .ordered = request.terms.ordered}};
  node.leases.Receive(call.connection(), std::move(request),
                      [later = call.Defer(broker::FilterFootprint(expression)),
                       reply](const Result<node::Received>& received) mutable {
                        received ? reply.Send(*later, *received) : later->Refuse(received.error());
                      });
  return {};
}

}  // namespace settle::remoting
