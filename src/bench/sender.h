#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "base/result.h"
#include "base/time.h"
#include "bench/bench.h"
#include "bench/queues.h"
#include "bench/report.h"
#include "bench/session.h"
#include "sdk/transaction.h"

namespace settle::bench {

// What kind of message to send. With neither member, a plain one; only those go in batches.
struct Sending {
  // Makes each a timer. Gets the message's number, from 0.
  std::function<WallTime(uint64_t number)> deliver_at;
  // Makes each a half message, which is decided as soon as it is acknowledged.
  std::optional<sdk::Decision> decision;
};

struct Sent {
  Report report;
  uint64_t acknowledged = 0;  // The warm-up included.
  Stopwatch::time_point measured_from;
};

// Sends to each queue in turn, in a ClosedLoop.
Result<Sent> SendMessages(Session& session, const Options& options, std::span<const Queue> queues,
                          const Sending& sending = {});

}  // namespace settle::bench
