#include "callback/courier.h"

#include <utility>

namespace settle::callback {

Courier::Courier(Loop& loop, const Clock& clock, http_client::Network& network,
                 size_t kept_connections, OnDone on_done)
    : loop_(loop),
      clock_(clock),
      on_done_(std::move(on_done)),
      doubtful_{{poller_, network, {.by_libcurl = kept_connections}}},
      healthy_{{poller_, network, {(kept_connections / 2) + 1, kept_connections / 2}}} {
  poller_.Add(*this);
  poller_.Start("callbacks");
}

void Courier::Take(Deliveries deliveries) {
  poller_.Post([this, deliveries = std::move(deliveries)] {
    for (const auto& delivery : deliveries) {
      (delivery->posted_as == Standing::kHealthy ? healthy_ : doubtful_)
          .waiting.push_back(delivery);
    }
  });
}

void Courier::OnTurn() {
  StartWaiting(healthy_);
  StartWaiting(doubtful_);
  if (done_.empty()) return;
  loop_.Post([this, done = std::exchange(done_, {})] { on_done_(done); });
}

void Courier::StartWaiting(Line& line) {
  while (!line.waiting.empty() && line.body_bytes < 2 * Allowance::kMostBytes) {
    Start(line, line.waiting.front());
    line.waiting.pop_front();
  }
}

void Courier::Start(Line& line, const std::shared_ptr<Delivery>& delivery) {
  delivery->started_at = clock_.Wall();
  auto request = delivery->target->RequestFor(delivery->message, delivery->started_at);
  if (!request) {
    delivery->verdict = {.kind = Verdict::Kind::kUnsendable, .excerpt = request.error().message};
    return done_.push_back(delivery);
  }
  const size_t bytes = request->body.size();
  line.body_bytes += bytes;
  line.client.Start(std::move(*request), [this, &line, delivery, bytes, start = clock_.Mono()](
                                             const Result<http_client::Reply>& reply) {
    line.body_bytes -= bytes;
    delivery->verdict = Judge(reply, delivery->target->settings().expected_body, clock_.Wall());
    delivery->verdict.took = clock_.Mono() - start;
    done_.push_back(delivery);
  });
}

}  // namespace settle::callback
