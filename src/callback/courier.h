#pragma once

#include <deque>
#include <functional>

#include "base/tasks.h"
#include "base/time.h"
#include "callback/delivery.h"
#include "http_client/concurrent_client.h"

namespace settle::callback {

// Makes the attempts, on a thread of its own: it inflates, signs, posts, and judges the reply.
class Courier final : private http_client::Poller::Watcher {
 public:
  using OnDone = std::function<void(const Deliveries&)>;

  // `on_done` runs on `loop`, with all that finished at about one time. Each standing keeps up to
  // `kept_connections` open.
  Courier(Loop& loop, const Clock& clock, http_client::Network& network, size_t kept_connections,
          OnDone on_done);
  ~Courier() override { poller_.Stop(); }

  void Take(Deliveries deliveries);

 private:
  // A request costs more for each connection of its client, so hanging endpoints have their own.
  struct Line {
    http_client::ConcurrentClient client;
    size_t body_bytes = 0;  // As posted, which may be far more than as stored.
    std::deque<std::shared_ptr<Delivery>> waiting;
  };

  void StartWaiting(Line& line);
  void Start(Line& line, const std::shared_ptr<Delivery>& delivery);

  void OnReady(int /*socket*/, uint32_t /*events*/) override {}
  void OnTurn() override;
  [[nodiscard]] Duration TimeLeft() const override { return Duration::max(); }

  Loop& loop_;
  const Clock& clock_;
  OnDone on_done_;
  Deliveries done_;
  http_client::Poller poller_;
  Line doubtful_;
  Line healthy_;
};

}  // namespace settle::callback
