#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "base/result.h"
#include "bench/bench.h"
#include "bench/report.h"
#include "bench/session.h"

namespace settle::bench {

// Keeps `in_flight` requests going, through the warm-up and then for the time or the count, and
// reports on them. A lane is one request after another. A refused request is not made again.
class ClosedLoop {
 public:
  // Makes a request for that many messages, and calls Complete() on a later turn.
  using Start = std::function<void(size_t lane, uint64_t messages)>;

  ClosedLoop(Session& session, const Options& options, Start start);

  Result<Report> Run();

  // Takes the bytes of bodies that the request moved. kIo and kCorrupt end the run; any other
  // failure is counted.
  void Complete(size_t lane, const Result<uint64_t>& body_bytes);

  // Messages in requests that succeeded, those of the warm-up included.
  [[nodiscard]] uint64_t succeeded() const { return succeeded_; }
  [[nodiscard]] Stopwatch::time_point measured_from() const { return measure_from_; }

 private:
  struct InFlight {
    Stopwatch::time_point sent_at;
    uint64_t messages = 0;
  };

  uint64_t TakeMessages(Stopwatch::time_point now);
  void StartNext(size_t lane, Stopwatch::time_point now);

  Session& session_;
  const Options& options_;
  Start start_;
  std::vector<InFlight> lanes_;
  size_t busy_lanes_;
  Stopwatch::time_point measure_from_;
  Stopwatch::time_point measure_until_;
  uint64_t taken_ = 0;  // Out of options_.count.
  uint64_t succeeded_ = 0;
  Report report_;
};

}  // namespace settle::bench
