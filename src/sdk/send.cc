#include "sdk/send.h"

#include <array>
#include <charconv>
#include <utility>

#include "base/text.h"
#include "sdk/route.h"
#include "wire/fields.h"

namespace settle::sdk {
namespace {

bool IsStoredUnsafely(int32_t result) { return result >= 10 && result <= 12; }

}  // namespace

Result<Position> Receipt::ReadPosition() const {
  constexpr size_t kDigits = 2 * sizeof(Position);
  if (offset_ids.size() > kDigits) {
    uint64_t position = 0;
    const auto read = std::from_chars(offset_ids.end() - kDigits, offset_ids.end(), position, 16);
    if (read.ptr == offset_ids.end()) return Position{position};
  }
  return Fail(Code::kCorrupt, "a malformed reply: {} is no message id", Quoted(offset_ids));
}

void Send::Write(Connection& connection, Connection::Done done) const {
  connection.Request(is_batch ? wire::RequestCode::kSendBatch : wire::RequestCode::kSendShort,
                     std::to_array<wire::Field>({
                         {"a", group},
                         {"b", topic},
                         {"c", kTemplateTopic},
                         {"d", "4"},  // Queues, should this send create the topic.
                         {"e", wire::Digits(queue)},
                         {"f", wire::Digits(system_flags)},
                         {"g", wire::Digits(ToMillis(born_at))},
                         {"h", "0"},  // User flag.
                         {"i", properties},
                         {"j", "0"},      // Reconsume count.
                         {"k", "false"},  // Unit mode.
                         {"m", is_batch ? "true" : "false"},
                         {"n", broker},
                     }),
                     body, std::move(done));
}

Result<Receipt> Send::Read(const wire::Frame& reply) {
  if (!IsStoredUnsafely(reply.header.code)) SETTLE_TRY(ExpectSuccess(reply.header));
  wire::FieldReader fields(reply.header.fields);
  const Receipt receipt{.result = reply.header.code,
                        .offset = fields.Number<QueueOffset>("queueOffset"),
                        .queue = fields.OptionalNumber<int32_t>("queueId"),
                        .offset_ids = fields.OptionalText("msgId")};
  SETTLE_TRY(ExpectWellFormed(fields.status()));
  return receipt;
}

}  // namespace settle::sdk
