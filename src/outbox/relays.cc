#include "outbox/relays.h"

#include <pthread.h>

#include "outbox/relay.h"

namespace settle::outbox {

Relays::~Relays() {
  if (stopper_.joinable()) stopper_.join();
  End(0s);
}

void Relays::Start(Config config) {
  const auto relay = std::make_shared<Relay>(loop_, sources_, std::move(config));
  std::packaged_task<void(std::stop_token)> run(
      [relay](std::stop_token stop) { relay->Run(std::move(stop)); });
  running_.push_back({relay, run.get_future(), std::jthread(std::move(run))});
  pthread_setname_np(running_.back().thread.native_handle(), "outbox");
}

void Relays::Stop(Task done) {
  stopper_ = std::jthread([this, done = std::move(done)] {
    End(1s);
    loop_.Post(done);
  });
}

void Relays::End(Duration grace) {
  const Instant deadline = Stopwatch::now() + grace;
  for (Running& each : running_) each.thread.request_stop();
  for (Running& each : running_) {
    if (each.finished.wait_until(deadline) == std::future_status::ready) continue;
    each.relay->Abandon();
    each.thread.detach();
  }
  running_.clear();
}

}  // namespace settle::outbox
