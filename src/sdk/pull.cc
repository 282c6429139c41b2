#include "sdk/pull.h"

#include <array>
#include <utility>

#include "wire/fields.h"

namespace settle::sdk {

using wire::Digits;
using wire::ResultCode;

void Pull::Write(Connection& connection, Connection::Done done) const {
  const int32_t flags = wire::kPullHasExpression | (wait > 0ms ? wire::kPullMayWait : 0);
  connection.Request(wire::RequestCode::kPull,
                     std::to_array<wire::Field>({{"consumerGroup", group},
                                                 {"topic", topic},
                                                 {"queueId", Digits(queue)},
                                                 {"queueOffset", Digits(offset)},
                                                 {"maxMsgNums", Digits(max_messages)},
                                                 {"sysFlag", Digits(flags)},
                                                 {"commitOffset", "0"},
                                                 {"suspendTimeoutMillis", Digits(wait.count())},
                                                 {"subscription", filter.expression},
                                                 {"subVersion", "0"},
                                                 {"expressionType", filter.language}}),
                     {}, std::move(done), wait);
}

Result<Pulled> Pull::Read(const wire::Frame& reply) {
  const auto result = ResultCode{reply.header.code};
  if (result != ResultCode::kNoNewMessage && result != ResultCode::kPullAgain &&
      result != ResultCode::kOffsetMoved) {
    SETTLE_TRY(ExpectSuccess(reply.header));
  }
  wire::FieldReader fields(reply.header.fields);
  const Pulled pulled{.result = result,
                      .next_offset = fields.Number<QueueOffset>("nextBeginOffset"),
                      .messages = reply.body};
  SETTLE_TRY(ExpectWellFormed(fields.status()));
  return pulled;
}

}  // namespace settle::sdk
