#include "bench/arrivals.h"

#include <numeric>
#include <thread>

namespace settle::bench {
namespace {

constexpr Duration kArrivalPollPeriod = 5ms;

}  // namespace

Result<Arrivals> Arrivals::Watch(Session& session, std::span<const Queue> queues) {
  Arrivals arrivals(session, queues);
  SETTLE_ASSIGN(arrivals.already_there_, arrivals.Count());
  return arrivals;
}

Result<uint64_t> Arrivals::Count() {
  SETTLE_ASSIGN(const auto ends, FindOffsets(*session_, queues_, sdk::QueueEnd::kNext));
  const uint64_t total = std::accumulate(ends.begin(), ends.end(), QueueOffset{0});
  if (total < already_there_) return Fail(Code::kCorrupt, "the end of a queue moved back");
  return total - already_there_;
}

Result<Arrivals::Seen> Arrivals::Await(uint64_t expected, std::string_view what) {
  Seen seen{.first_at = Stopwatch::now(), .last_at = Stopwatch::now()};
  while (true) {
    const Stopwatch::time_point asked_at = Stopwatch::now();
    SETTLE_ASSIGN(const uint64_t count, Count());
    if (count == 0) seen.first_at = asked_at;
    if (count > seen.count) {
      seen.count = count;
      seen.last_at = Stopwatch::now();
    }
    if (count >= expected) return seen;
    if (asked_at - seen.last_at > session_->timeout()) {
      return Fail(Code::kCorrupt, "only {} of {} {} reached their queues", count, expected, what);
    }
    std::this_thread::sleep_for(kArrivalPollPeriod);
  }
}

}  // namespace settle::bench
