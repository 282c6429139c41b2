#include "sdk/search.h"

#include <array>
#include <cstdint>
#include <limits>
#include <utility>

#include "wire/fields.h"

namespace settle::sdk {

void FindByKey::Write(Connection& connection, Connection::Done done) const {
  connection.Request(wire::RequestCode::kFindMessages,
                     std::to_array<wire::Field>({
                         {"topic", topic},
                         {"key", key},
                         {"maxNum", "32"},
                         {"beginTimestamp", "0"},
                         {"endTimestamp", wire::Digits(std::numeric_limits<int64_t>::max())},
                         {"indexType", "K"},
                         {"_UNIQUE_KEY_QUERY", "false"},
                     }),
                     {}, std::move(done));
}

Result<std::string_view> FindByKey::Read(const wire::Frame& reply) {
  if (wire::ResultCode{reply.header.code} == wire::ResultCode::kNotFound) return std::string_view();
  SETTLE_TRY(ExpectSuccess(reply.header));
  return reply.body;
}

}  // namespace settle::sdk
