#include "bench/fake_broker.h"

#include "base/text.h"
#include "bench/payloads.h"
#include "sdk/fake_server.h"
#include "wire/codes.h"
#include "wire/message.h"
#include "wire/properties.h"

namespace settle::bench {

using wire::Digits;
using wire::FindProperty;

void ReplyWithRoute(net::Stream& client, const wire::Frame& request) {
  sdk::Reply(client, request.header.opaque, 0, {},
             R"({"queueDatas":[{"brokerName":"a","perm":6,"readQueueNums":4,"writeQueueNums":4}],)"
             R"("brokerDatas":[{"brokerName":"a","brokerAddrs":{"0":")" +
                 client.local().ToString() + R"("}}]})");
}

void FakeBroker::Serve(net::Stream& client, const wire::Frame& request) {
  FireTimers();
  Exchange exchange{client, request, wire::FieldReader(request.header.fields)};
  switch (wire::RequestCode{request.header.code}) {
    case wire::RequestCode::kRoute:
      return ReplyWithRoute(client, request);
    case wire::RequestCode::kMinOffset:
      return sdk::Reply(client, request.header.opaque, 0, {{"offset", "0"}});
    case wire::RequestCode::kMaxOffset:
      return sdk::Reply(client, request.header.opaque, 0,
                        {{"offset", Digits(EndOf(exchange.fields.Number<int32_t>("queueId")))}});
    case wire::RequestCode::kSendShort:
      return Send(exchange);
    case wire::RequestCode::kEndTransaction:
      return EndTransaction(exchange);
    case wire::RequestCode::kPull:
      return Pull(exchange);
    case wire::RequestCode::kFindMessages:
      return Search(exchange);
    case wire::RequestCode::kPop:
      return Pop(exchange);
    case wire::RequestCode::kAck:
      return Acknowledge(exchange);
    default:
      return sdk::Reply(client, request.header.opaque, Raw(wire::ResultCode::kUnsupported));
  }
}

void FakeBroker::Send(Exchange& exchange) {
  auto& [client, request, fields] = exchange;
  const Stored message{fields.Number<int32_t>("e"), std::string(fields.Text("i")),
                       std::string(request.body)};
  std::string id;
  wire::AppendOffsetId(id, client.local(), Position{halves_.size()});
  const auto due =
      ParseNumber<int64_t>(FindProperty(message.properties, wire::property::kDeliverAt));
  const bool is_half = FindProperty(message.properties, wire::property::kTransactional) == "true";
  if (is_half && fault_ != Fault::kShowsHalfMessages) {
    halves_.push_back(message);
  } else if (due && fault_ != Fault::kFiresAtOnce) {
    timers_.emplace(FromMillis(*due), message);
  } else {
    Enqueue(message);
  }
  sdk::Reply(client, request.header.opaque, 0, {{"queueOffset", "0"}, {"msgId", id}});
}

void FakeBroker::EndTransaction(Exchange& exchange) {
  auto& [client, request, fields] = exchange;
  const auto position = fields.Number<size_t>("commitLogOffset");
  if (request.header.is_one_way() && position < halves_.size() &&
      fields.Number<int32_t>("commitOrRollback") == wire::kTransactionCommitted &&
      fields.Text("msgId") ==
          FindProperty(halves_[position].properties, wire::property::kClientId)) {
    Enqueue(halves_[position]);
  }
}

void FakeBroker::Pull(Exchange& exchange) {
  auto& [client, request, fields] = exchange;
  const auto queue = fields.Number<int32_t>("queueId");
  const bool filters = fields.Text("subscription") != "*" && fault_ != Fault::kIgnoresFilters;
  auto offset = fields.Number<int64_t>("queueOffset");
  std::string body;
  for (auto left = fields.Number<int>("maxMsgNums"); left > 0 && offset < EndOf(queue); ++offset) {
    const std::string_view tag =
        FindProperty(queues_[queue][offset].properties, wire::property::kTag);
    if (filters && (tag != kWantedTag || Hides(queue))) continue;
    Append(body, fields.Text("topic"), queue, offset);
    --left;
  }
  sdk::Reply(client, request.header.opaque, body.empty() ? Raw(wire::ResultCode::kPullAgain) : 0,
             {{"nextBeginOffset", Digits(offset)}}, body);
}

void FakeBroker::Search(Exchange& exchange) {
  auto& [client, request, fields] = exchange;
  std::string body;
  Append(body, fields.Text("topic"), 0, 0);  // As if its key hashed alike.
  for (int32_t queue = 0; queue < std::ssize(queues_); ++queue) {
    for (int64_t offset = 0; offset < EndOf(queue) && !Hides(queue); ++offset) {
      if (FindProperty(queues_[queue][offset].properties, wire::property::kKeys) ==
          fields.Text("key")) {
        Append(body, fields.Text("topic"), queue, offset);
      }
    }
  }
  sdk::Reply(client, request.header.opaque, 0, {}, body);
}

void FakeBroker::Pop(Exchange& exchange) {
  auto& [client, request, fields] = exchange;
  const auto queue = fields.Number<int32_t>("queueId");
  int64_t& next = next_to_lease_.at(queue);
  std::string body;
  for (auto left = fields.Number<int>("maxMsgNums"); left > 0 && next < EndOf(queue); --left) {
    Append(body, fields.Text("topic"), queue, next++);
  }
  if (fault_ == Fault::kLeasesTwice) --next;
  sdk::Reply(client, request.header.opaque, 0,
             {{"popTime", "11"},
              {"invisibleTime", "22"},
              {"reviveQid", "3"},
              {"startOffsetInfo", fmt::format("1 {0} 98;0 9 99;0 {0} 44", queue)}},
             body);
}

void FakeBroker::Acknowledge(Exchange& exchange) {
  auto& [client, request, fields] = exchange;
  const std::string handle =
      fmt::format("44 11 22 3 0 a {} {}", fields.Text("queueId"), fields.Text("offset"));
  const bool accepted =
      fields.Text("extraInfo") == handle && fault_ != Fault::kRefusesAcknowledgements;
  sdk::Reply(client, request.header.opaque, accepted ? 0 : Raw(wire::ResultCode::kNoMessage));
}

void FakeBroker::Enqueue(Stored message) {
  if (fault_ == Fault::kLosesMessages && message.queue == 3) return;
  queues_.at(message.queue).push_back(std::move(message));
}

void FakeBroker::FireTimers() {
  while (!timers_.empty() && timers_.begin()->first <= clock_.Wall()) {
    Enqueue(std::move(timers_.extract(timers_.begin()).mapped()));
  }
}

void FakeBroker::Append(std::string& out, std::string_view topic, int32_t queue,
                        int64_t offset) const {
  const Stored& stored = queues_.at(queue).at(offset);
  wire::AppendMessage(out, {.topic = topic,
                            .queue = queue,
                            .offset = offset,
                            .body = stored.body,
                            .properties = stored.properties});
}

bool FakeBroker::Hides(int32_t queue) const { return fault_ == Fault::kHidesMatches && queue == 3; }

}  // namespace settle::bench
