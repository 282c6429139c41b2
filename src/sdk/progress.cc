#include "sdk/progress.h"

#include <array>
#include <utility>

#include "sdk/topic.h"
#include "wire/fields.h"

namespace settle::sdk {
namespace {

void WithFieldsOf(const CommitOffset& commit, auto write) {
  write(std::to_array<wire::Field>({{"consumerGroup", commit.group},
                                    {"topic", commit.topic},
                                    {"queueId", wire::Digits(commit.queue)},
                                    {"commitOffset", wire::Digits(commit.offset)}}));
}

}  // namespace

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

void CommitOffset::Write(Connection& connection) const {
  WithFieldsOf(*this, [&](const auto& fields) {
    connection.Tell(wire::RequestCode::kCommitOffset, fields);
  });
}

void CommitOffset::Write(Connection& connection, Connection::Done done) const {
  WithFieldsOf(*this, [&](const auto& fields) {
    connection.Request(wire::RequestCode::kCommitOffset, fields, {}, std::move(done));
  });
}

Status CommitOffset::Read(const wire::Frame& reply) { return ExpectSuccess(reply.header); }

void SendBack::Write(Connection& connection, Connection::Done done) const {
  connection.Request(wire::RequestCode::kSendBack,
                     std::to_array<wire::Field>({{"group", group},
                                                 {"offset", wire::Digits(Raw(position))},
                                                 {"delayLevel", wire::Digits(delay_level)},
                                                 {"maxReconsumeTimes", wire::Digits(max_retries)},
                                                 {"unitMode", "false"}}),
                     {}, std::move(done));
}

Status SendBack::Read(const wire::Frame& reply) { return ExpectSuccess(reply.header); }

}  // namespace settle::sdk
