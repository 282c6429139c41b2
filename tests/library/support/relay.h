#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

namespace settle::test {

// Stands between clients and a server on loopback, as a network that fails on demand. Thread-safe.
class Relay {
 public:
  explicit Relay(uint16_t server_port);
  ~Relay();

  [[nodiscard]] uint16_t port() const { return port_; }

  // While it is cut, nothing passes and no one is told. A connection that lost bytes closes after.
  void Cut() { cut_ = true; }
  // Closes any connection that is used.
  void Refuse() { refusing_ = true; }
  void Mend() { cut_ = refusing_ = false; }

  // Lets `count` replies through, then closes a connection in place of the next.
  void LoseReplyAfter(int count) { replies_until_loss_ = count; }
  // Says whether that has happened, and calls it off if not.
  bool StopLosing() { return replies_until_loss_.exchange(-1) < 0; }

 private:
  struct Link {
    int client;
    int server;
    bool damaged = false;
  };

  void Serve(const std::stop_token& stop);
  bool Forward(Link& link, int from);

  const uint16_t server_port_;
  uint16_t port_ = 0;
  int listener_ = -1;
  std::atomic<bool> cut_ = false;
  std::atomic<bool> refusing_ = false;
  std::atomic<int> replies_until_loss_ = -1;
  std::jthread thread_;
};

}  // namespace settle::test
