#include "sdk/progress.h"

#include <array>
#include <utility>

#include "sdk/topic.h"
#include "wire/fields.h"

namespace settle::sdk {

void QueryOffset::Write(Connection& connection, Connection::Done done) const {
  connection.Request(wire::RequestCode::kQueryOffset,
                     std::to_array<wire::Field>({{"consumerGroup", group},
                                                 {"topic", topic},
                                                 {"queueId", wire::Digits(queue)},
                                                 {"setZeroIfNotFound", "false"}}),
                     {}, std::move(done));
}

Result<std::optional<QueueOffset>> QueryOffset::Read(const wire::Frame& reply) {
  if (wire::ResultCode{reply.header.code} == wire::ResultCode::kNotFound) return std::nullopt;
  SETTLE_ASSIGN(const QueueOffset offset, FindOffset::Read(reply));
  return offset;
}

void CommitOffset::Write(Connection& connection, Connection::Done done) const {
  connection.Request(wire::RequestCode::kCommitOffset,
                     std::to_array<wire::Field>({{"consumerGroup", group},
                                                 {"topic", topic},
                                                 {"queueId", wire::Digits(queue)},
                                                 {"commitOffset", wire::Digits(offset)}}),
                     {}, std::move(done));
}

Status CommitOffset::Read(const wire::Frame& reply) { return ExpectSuccess(reply.header); }

void SendBack::Write(Connection& connection, Connection::Done done) const {
  connection.Request(wire::RequestCode::kSendBack,
                     std::to_array<wire::Field>({{"group", group},
                                                 {"offset", wire::Digits(Raw(position))},
                                                 {"delayLevel", wire::Digits(delay_level)},
                                                 {"maxReconsumeTimes", wire::Digits(max_retries)},
                                                 {"originTopic", topic},
                                                 {"originMsgId", client_id},
                                                 {"unitMode", "false"}}),
                     {}, std::move(done));
}

Status SendBack::Read(const wire::Frame& reply) { return ExpectSuccess(reply.header); }

}  // namespace settle::sdk
