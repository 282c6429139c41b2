#pragma once

#include <cstdint>
#include <string>

#include "base/result.h"
#include "settle/credentials.h"

// `settle bench`: a closed-loop load generator for any server that speaks RocketMQ's protocol.

namespace settle::bench {

struct Options {
  // One of those that DescribeWorkloads() lists.
  std::string workload = "send";
  // HOST[:PORT] of the name server.
  std::string name_server = "127.0.0.1:9876";
  Credentials credentials;
  // The topic. With more than one, they are TOPIC-0, TOPIC-1 and so on.
  std::string topic = "bench";
  // How many topics to spread the load over.
  uint32_t topics = 1;
  // Queues to send to in each topic on each broker. Any that are missing are created.
  uint32_t queues = 4;
  // Connections to each broker.
  uint32_t connections = 4;
  // Requests awaiting a reply, over all connections. A reader has at most one for each queue.
  uint32_t in_flight = 256;
  // Bytes in each body that is sent.
  uint32_t body_bytes = 1024;
  // Messages in each request. 0 means 32 for a pull or a POP, and otherwise 1.
  uint32_t batch = 0;
  // Seconds to measure for, unless a count is given.
  double seconds = 10;
  // Messages to measure. 0 means to go by time, or for `pull` to read the whole backlog.
  uint64_t count = 0;
  // Seconds to work for before measuring.
  double warm_up = 0;
  // Seconds ahead that timers are set. 0 means an hour for `set-timers`, and otherwise 2.
  double delay = 0;
  // Seconds to wait for a connection or a reply.
  double timeout = 10;
  // Give each message an IDEMPOTENCY_KEY that no other has, in this run or another.
  bool idempotency_keys = false;
  // Print one line of JSON rather than one for people.
  bool json = false;
};

// A line for each workload, for the help.
std::string DescribeWorkloads();

// Runs the workload and prints its report on standard output. Refused requests are part of the
// report. It fails if nothing succeeded, a reply never came, or the server's results are wrong.
Status Run(const Options& options);

}  // namespace settle::bench
