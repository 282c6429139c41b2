#include "sdk/pop.h"

#include <array>
#include <utility>

#include "base/text.h"
#include "wire/fields.h"
#include "wire/properties.h"

namespace settle::sdk {
namespace {

// Marks a message as from the topic itself. Retried messages carry their handles.
constexpr std::string_view kFirstDelivery = "0";

std::string_view StartOffsetOf(int32_t queue, std::string_view start_offsets) {
  while (!start_offsets.empty()) {
    std::string_view entry = TakeUntil(start_offsets, ";");
    const std::string_view marker = TakeUntil(entry, " ");
    if (marker == kFirstDelivery && ParseNumber<int32_t>(TakeUntil(entry, " ")) == queue) {
      return entry;
    }
  }
  return {};
}

}  // namespace

using wire::Digits;

Status Popped::MakeHandle(std::string_view broker, const wire::Message& message,
                          std::string& handle) const {
  handle = wire::FindProperty(message.properties, wire::property::kPopHandle);
  if (!handle.empty()) return {};
  const std::string_view start = StartOffsetOf(message.queue, start_offsets);
  if (start.empty()) {
    return Fail(Code::kCorrupt, "a malformed reply: no start offset for queue {}", message.queue);
  }
  const auto add = [&handle](std::string_view part) { handle.append(" ").append(part); };
  handle = start;
  add(Digits(popped_at));
  add(Digits(invisible_millis));
  add(Digits(revive_queue));
  add(kFirstDelivery);
  add(broker);
  add(Digits(message.queue));
  add(Digits(message.offset));
  return {};
}

void Pop::Write(Connection& connection, Connection::Done done) const {
  connection.Request(wire::RequestCode::kPop,
                     std::to_array<wire::Field>({{"consumerGroup", group},
                                                 {"topic", topic},
                                                 {"queueId", Digits(queue)},
                                                 {"maxMsgNums", Digits(max_messages)},
                                                 {"invisibleTime", Digits(invisible_for.count())},
                                                 {"pollTime", "0"},
                                                 {"bornTime", Digits(ToMillis(now))},
                                                 {"initMode", "0"},
                                                 {"expType", "TAG"},
                                                 {"exp", "*"},
                                                 {"order", "false"}}),
                     {}, std::move(done));
}

Result<Popped> Pop::Read(const wire::Frame& reply) {
  const auto result = wire::ResultCode{reply.header.code};
  if (result == wire::ResultCode::kPollingTimedOut || result == wire::ResultCode::kNoNewMessage) {
    return Popped{};
  }
  SETTLE_TRY(ExpectSuccess(reply.header));
  wire::FieldReader fields(reply.header.fields);
  const Popped popped{.messages = reply.body,
                      .popped_at = fields.Number<int64_t>("popTime"),
                      .invisible_millis = fields.Number<int64_t>("invisibleTime"),
                      .revive_queue = fields.Number<int32_t>("reviveQid"),
                      .start_offsets = fields.OptionalText("startOffsetInfo")};
  SETTLE_TRY(ExpectWellFormed(fields.status()));
  return popped;
}

void Acknowledge::Write(Connection& connection, Connection::Done done) const {
  connection.Request(wire::RequestCode::kAck,
                     std::to_array<wire::Field>({{"consumerGroup", group},
                                                 {"topic", topic},
                                                 {"queueId", Digits(queue)},
                                                 {"offset", Digits(offset)},
                                                 {"extraInfo", handle}}),
                     {}, std::move(done));
}

Status Acknowledge::Read(const wire::Frame& reply) { return ExpectSuccess(reply.header); }

}  // namespace settle::sdk
