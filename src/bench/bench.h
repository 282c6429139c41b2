#pragma once

#include <cstdint>
#include <string>

#include "base/result.h"

// `settle bench`: a closed-loop load generator for any server that speaks RocketMQ's protocol.

namespace settle::bench {

struct Options {
  // "send", or "pull" to read the topics once from their oldest messages.
  std::string workload = "send";
  // HOST[:PORT] of the name server.
  std::string name_server = "127.0.0.1:9876";
  // The topic. With more than one, they are TOPIC-0, TOPIC-1 and so on.
  std::string topic = "bench";
  // How many topics to spread the load over.
  uint32_t topics = 1;
  // Queues that `send` uses in each topic on each broker. It creates any that are missing.
  uint32_t queues = 4;
  // Connections to each broker.
  uint32_t connections = 4;
  // Requests awaiting a reply, over all connections. `pull` has at most one for each queue.
  uint32_t in_flight = 256;
  // Bytes in each body that is sent.
  uint32_t body_bytes = 1024;
  // Messages in each request. 0 means 1 for `send` and 32 for `pull`.
  uint32_t batch = 0;
  // Seconds to measure `send` for, unless a count is given.
  double seconds = 10;
  // Messages to measure. 0 means that `send` goes by time and `pull` reads the whole backlog.
  uint64_t count = 0;
  // Seconds to send for before measuring.
  double warm_up = 0;
  // Seconds to wait for a connection or a reply.
  double timeout = 10;
  // Print one line of JSON rather than one for people.
  bool json = false;
};

// Runs the workload and prints its report on standard output. Refused requests are part of the
// report. It fails if nothing succeeded, a reply never came, or a pull returned wrong data.
Status Run(const Options& options);

}  // namespace settle::bench
