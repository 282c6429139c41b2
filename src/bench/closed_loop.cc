#include "bench/closed_loop.h"

#include <algorithm>
#include <utility>

namespace settle::bench {

ClosedLoop::ClosedLoop(Session& session, const Options& options, Start start)
    : session_(session),
      options_(options),
      start_(std::move(start)),
      lanes_(options.in_flight),
      busy_lanes_(options.in_flight) {}

Result<Report> ClosedLoop::Run() {
  measure_from_ = Stopwatch::now() + FromSeconds(options_.warm_up);
  measure_until_ = measure_from_ + FromSeconds(options_.seconds);
  for (size_t lane = 0; lane < lanes_.size(); ++lane) StartNext(lane, Stopwatch::now());
  SETTLE_TRY(session_.RunUntilFinished());
  return report_;
}

void ClosedLoop::Complete(size_t lane, const Result<uint64_t>& body_bytes) {
  if (!body_bytes && EndsTheRun(body_bytes.error())) {
    session_.Finish(Fail(body_bytes.error()));
    return;
  }
  const Stopwatch::time_point now = Stopwatch::now();
  const InFlight& request = lanes_[lane];
  if (body_bytes) succeeded_ += request.messages;
  if (request.sent_at >= measure_from_) {
    report_.elapsed = now - measure_from_;
    if (body_bytes) {
      report_.messages += request.messages;
      report_.body_bytes += *body_bytes;
      report_.latencies.Record(now - request.sent_at);
    } else {
      report_.CountError(body_bytes.error().message);
    }
  }
  StartNext(lane, now);
}

// How many messages the next request is to carry: none once the run is over.
uint64_t ClosedLoop::TakeMessages(Stopwatch::time_point now) {
  if (now < measure_from_) return options_.batch;
  if (options_.count == 0) return now < measure_until_ ? options_.batch : 0;
  const uint64_t messages = std::min<uint64_t>(options_.batch, options_.count - taken_);
  taken_ += messages;
  return messages;
}

void ClosedLoop::StartNext(size_t lane, Stopwatch::time_point now) {
  const uint64_t messages = TakeMessages(now);
  if (messages == 0) {
    if (--busy_lanes_ == 0) session_.Finish({});
    return;
  }
  lanes_[lane] = {.sent_at = now, .messages = messages};
  start_(lane, messages);
}

}  // namespace settle::bench
