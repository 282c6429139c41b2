#pragma once

#include <cstdint>
#include <string_view>

#include "base/ids.h"
#include "sdk/call.h"
#include "wire/message.h"

namespace settle::sdk {

enum class Decision : int32_t {
  kCommit = wire::kTransactionCommitted,
  kRollBack = wire::kTransactionRolledBack,
};

// Decides a half message.
struct EndTransaction {
  using Reply = void;

  std::string_view group;
  std::string_view broker;
  std::string_view topic;
  std::string_view client_id;  // The message's.
  QueueOffset offset = 0;      // This and the position are from its receipt.
  Position position{};
  Decision decision = Decision::kCommit;
  bool answers_check = false;

  // One-way, as stock clients send it.
  void Write(Connection& connection) const;

  void Write(Connection& connection, Connection::Done done) const;
  static Status Read(const wire::Frame& reply);
};

// A broker's question about a half message that it has no decision for. It owns none of its bytes.
struct TransactionCheck {
  wire::Message half;
  std::string_view broker;
  QueueOffset offset = 0;  // This and the position go back in the answer.
  Position position{};

  // Fails with kCorrupt if the request is malformed.
  static Result<TransactionCheck> Read(const wire::Frame& request);
};

}  // namespace settle::sdk
