#include "sdk/transaction.h"

#include <array>
#include <utility>

#include "wire/fields.h"

namespace settle::sdk {
namespace {

void WithFieldsOf(const EndTransaction& end, auto write) {
  using wire::Digits;
  write(std::to_array<wire::Field>({{"producerGroup", end.group},
                                    {"topic", end.topic},
                                    {"tranStateTableOffset", Digits(end.offset)},
                                    {"commitLogOffset", Digits(Raw(end.position))},
                                    {"commitOrRollback", Digits(Raw(end.decision))},
                                    {"fromTransactionCheck", end.answers_check ? "true" : "false"},
                                    {"msgId", end.client_id},
                                    {"transactionId", end.client_id},
                                    {"bname", end.broker}}));
}

}  // namespace

void EndTransaction::Write(Connection& connection) const {
  WithFieldsOf(*this, [&](const auto& fields) {
    connection.Tell(wire::RequestCode::kEndTransaction, fields);
  });
}

void EndTransaction::Write(Connection& connection, Connection::Done done) const {
  WithFieldsOf(*this, [&](const auto& fields) {
    connection.Request(wire::RequestCode::kEndTransaction, fields, {}, std::move(done));
  });
}

Status EndTransaction::Read(const wire::Frame& reply) { return ExpectSuccess(reply.header); }

Result<TransactionCheck> TransactionCheck::Read(const wire::Frame& request) {
  wire::FieldReader fields(request.header.fields);
  ByteReader body(request.body);
  const TransactionCheck check{.half = wire::ReadMessage(body),
                               .broker = fields.OptionalText("bname"),
                               .offset = fields.Number<QueueOffset>("tranStateTableOffset"),
                               .position = Position{fields.Number<uint64_t>("commitLogOffset")}};
  if (body.ok() && fields.status()) return check;
  return Fail(Code::kCorrupt, "a broker sent a malformed transaction check");
}

}  // namespace settle::sdk
