#pragma once

#include <cstdint>
#include <string_view>

#include "base/ids.h"
#include "sdk/connection.h"
#include "wire/message.h"

namespace settle::sdk {

enum class Decision : int32_t {
  kCommit = wire::kTransactionCommitted,
  kRollBack = wire::kTransactionRolledBack,
};

// Decides a half message. There is no reply.
struct EndTransaction {
  std::string_view group;
  std::string_view broker;
  std::string_view topic;
  std::string_view client_id;  // The message's.
  QueueOffset offset = 0;      // This and the position are from its receipt.
  Position position{};
  Decision decision = Decision::kCommit;

  void Write(Connection& connection) const;
};

}  // namespace settle::sdk
