#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/result.h"
#include "bench/bench.h"
#include "bench/session.h"
#include "sdk/topic.h"

// Finds the queues that a workload is to use, and connects to their brokers.

namespace settle::bench {

struct Queue {
  std::string topic;
  std::string broker;
  HostPort leader;
  int32_t number = 0;
  const Connections* connections = nullptr;

  // Lanes are spread evenly over the connections.
  [[nodiscard]] sdk::Connection& ConnectionFor(size_t lane) const {
    return *(*connections)[lane % connections->size()];
  }
};

// Creates or widens topics as needed. Gives at least one queue.
Result<std::vector<Queue>> QueuesToWrite(Session& session, const Options& options);

// Every readable queue of the topics, which must exist.
Result<std::vector<Queue>> QueuesToRead(Session& session, const Options& options);

// That end of each queue.
Result<std::vector<QueueOffset>> FindOffsets(Session& session, std::span<const Queue> queues,
                                             sdk::QueueEnd end);

}  // namespace settle::bench
