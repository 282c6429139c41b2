#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include "bench/payloads.h"
#include "bench/queues.h"
#include "bench/workloads.h"
#include "sdk/send.h"

namespace settle::bench {
namespace {

uint64_t RandomSeed() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

Stopwatch::duration FromSeconds(double seconds) {
  return std::chrono::round<Stopwatch::duration>(std::chrono::duration<double>(seconds));
}

class Sender {
 public:
  Sender(Session& session, const Options& options, std::vector<Queue> queues)
      : session_(session),
        options_(options),
        queues_(std::move(queues)),
        payloads_(options.body_bytes, RandomSeed()),
        lanes_(options.in_flight),
        busy_lanes_(options.in_flight) {}

  Result<Report> Run() {
    measure_from_ = Stopwatch::now() + FromSeconds(options_.warm_up);
    measure_until_ = measure_from_ + FromSeconds(options_.seconds);
    for (size_t lane = 0; lane < lanes_.size(); ++lane) SendNext(lane, Stopwatch::now());
    SETTLE_TRY(session_.RunUntilFinished());
    return report_;
  }

 private:
  struct InFlight {
    Stopwatch::time_point sent_at;
    uint64_t messages = 0;
  };

  // How many messages the next request is to carry: none once the run is over.
  uint64_t TakeMessages(Stopwatch::time_point now) {
    if (now < measure_from_) return options_.batch;
    if (options_.count == 0) return now < measure_until_ ? options_.batch : 0;
    const uint64_t messages = std::min<uint64_t>(options_.batch, options_.count - taken_);
    taken_ += messages;
    return messages;
  }

  void SendNext(size_t lane, Stopwatch::time_point now) {
    const uint64_t messages = TakeMessages(now);
    if (messages == 0) {
      if (--busy_lanes_ == 0) session_.Finish({});
      return;
    }
    lanes_[lane] = {.sent_at = now, .messages = messages};
    const Queue& queue = queues_[requests_++ % queues_.size()];
    const bool is_batch = options_.batch > 1;
    const Payload payload = is_batch ? payloads_.Batch(messages) : payloads_.Single();
    sdk::Call(queue.ConnectionFor(lane),
              sdk::Send{.group = kGroup,
                        .broker = queue.broker,
                        .topic = queue.topic,
                        .queue = queue.number,
                        .born_at = session_.clock().Wall(),
                        .properties = payload.properties,
                        .body = payload.body,
                        .is_batch = is_batch},
              [this, lane](const Result<sdk::Receipt>& receipt) { OnReply(lane, receipt); });
  }

  void OnReply(size_t lane, const Result<sdk::Receipt>& receipt) {
    if (!receipt && receipt.error().code == Code::kIo) {
      session_.Finish(Fail(receipt.error()));
      return;
    }
    const Stopwatch::time_point now = Stopwatch::now();
    if (lanes_[lane].sent_at >= measure_from_) Count(lanes_[lane], receipt, now);
    SendNext(lane, now);
  }

  void Count(const InFlight& request, const Result<sdk::Receipt>& receipt,
             Stopwatch::time_point now) {
    report_.elapsed = now - measure_from_;
    if (!receipt) {
      report_.CountError(receipt.error().message);
    } else if (receipt->result != 0) {
      report_.CountError(fmt::format("result {}: not synced or not replicated", receipt->result));
    } else {
      report_.messages += request.messages;
      report_.body_bytes += request.messages * options_.body_bytes;
      report_.latencies.Record(now - request.sent_at);
    }
  }

  Session& session_;
  const Options& options_;
  std::vector<Queue> queues_;
  Payloads payloads_;
  std::vector<InFlight> lanes_;
  size_t busy_lanes_;
  Stopwatch::time_point measure_from_;
  Stopwatch::time_point measure_until_;
  uint64_t requests_ = 0;
  uint64_t taken_ = 0;  // Out of options_.count.
  Report report_;
};

}  // namespace

Result<Report> MeasureSends(Session& session, const Options& options) {
  SETTLE_ASSIGN(auto queues, QueuesToWrite(session, options));
  return Sender(session, options, std::move(queues)).Run();
}

}  // namespace settle::bench
