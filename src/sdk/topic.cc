#include "sdk/topic.h"

#include <array>
#include <utility>

#include "sdk/route.h"
#include "wire/fields.h"

namespace settle::sdk {

using wire::Digits;

void PutTopic::Write(Connection& connection, Connection::Done done) const {
  connection.Request(wire::RequestCode::kPutTopic,
                     std::to_array<wire::Field>({{"topic", topic},
                                                 {"defaultTopic", kTemplateTopic},
                                                 {"readQueueNums", Digits(queues)},
                                                 {"writeQueueNums", Digits(queues)},
                                                 {"perm", Digits(kMayRead | kMayWrite)},
                                                 {"topicFilterType", "SINGLE_TAG"},
                                                 {"topicSysFlag", "0"},
                                                 {"order", "false"}}),
                     {}, std::move(done));
}

Status PutTopic::Read(const wire::Frame& reply) { return ExpectSuccess(reply.header); }

void FindOffset::Write(Connection& connection, Connection::Done done) const {
  connection.Request(
      end == QueueEnd::kOldest ? wire::RequestCode::kMinOffset : wire::RequestCode::kMaxOffset,
      std::to_array<wire::Field>({{"topic", topic}, {"queueId", Digits(queue)}}), {},
      std::move(done));
}

Result<QueueOffset> FindOffset::Read(const wire::Frame& reply) {
  SETTLE_TRY(ExpectSuccess(reply.header));
  wire::FieldReader fields(reply.header.fields);
  const auto offset = fields.Number<QueueOffset>("offset");
  SETTLE_TRY(ExpectWellFormed(fields.status()));
  return offset;
}

void SearchOffset::Write(Connection& connection, Connection::Done done) const {
  connection.Request(
      wire::RequestCode::kSearchOffset,
      std::to_array<wire::Field>(
          {{"topic", topic}, {"queueId", Digits(queue)}, {"timestamp", Digits(ToMillis(time))}}),
      {}, std::move(done));
}

}  // namespace settle::sdk
