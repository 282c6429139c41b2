#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "sdk/call.h"

namespace settle::sdk {

// Its route lists the brokers that create topics on first use.
constexpr std::string_view kTemplateTopic = "TBW102";

constexpr int32_t kMaxQueuesPerBroker = 65536;

// Bits of a topic's "perm".
constexpr int32_t kMayWrite = 2;
constexpr int32_t kMayRead = 4;

// One broker's share of a topic. Queues are numbered from 0.
struct BrokerRoute {
  std::string name;
  HostPort leader;
  int32_t readable_queues = 0;
  int32_t writable_queues = 0;

  [[nodiscard]] bool has_leader() const { return !leader.host.empty(); }
};

// In order of name. Those with no leader are listed too, since their queues still count when
// members divide a topic, and when a key picks a queue.
using Route = std::vector<BrokerRoute>;

// Asks a name server where a topic is. Fails with kNoTopic if it is nowhere.
struct FindRoute {
  using Reply = Route;

  std::string_view topic;

  void Write(Connection& connection, Connection::Done done) const;
  static Result<Reply> Read(const wire::Frame& reply);
};

// Asks a name server for every broker. The counts of queues are 0.
struct FindBrokers {
  using Reply = Route;

  static void Write(Connection& connection, Connection::Done done);
  static Result<Reply> Read(const wire::Frame& reply);
};

}  // namespace settle::sdk
