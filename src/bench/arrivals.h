#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "bench/queues.h"
#include "bench/report.h"
#include "bench/session.h"

namespace settle::bench {

// Counts the messages that reach some queues, by how far their ends move. The session and the
// queues must outlive it.
class Arrivals {
 public:
  struct Seen {
    uint64_t count = 0;
    Stopwatch::time_point first_at;  // No later than the first arrival during the wait.
    Stopwatch::time_point last_at;   // No earlier than the last.
  };

  // Counts from now.
  static Result<Arrivals> Watch(Session& session, std::span<const Queue> queues);

  Result<uint64_t> Count();

  // Waits for at least `expected`, and fails once none has come for the session's timeout. `what`
  // names them in that error.
  Result<Seen> Await(uint64_t expected, std::string_view what);

 private:
  Arrivals(Session& session, std::span<const Queue> queues) : session_(&session), queues_(queues) {}

  Session* session_;
  std::span<const Queue> queues_;
  uint64_t already_there_ = 0;
};

}  // namespace settle::bench
