#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "net/stream.h"
#include "wire/fields.h"
#include "wire/frame.h"

namespace settle::bench {

// Just enough of a broker for the workloads, as a script for sdk::FakeServer. Every topic name
// means the same four queues.
class FakeBroker {
 public:
  enum class Fault : uint8_t {
    kNone,
    kLosesMessages,  // In one queue, after acknowledging them.
    kShowsHalfMessages,
    kFiresAtOnce,
    kIgnoresFilters,
    kHidesMatches,  // From filters and searches, in one queue.
    kLeasesTwice,
    kRefusesAcknowledgements,
  };

  explicit FakeBroker(Fault fault) : fault_(fault) {}

  void Serve(net::Stream& client, const wire::Frame& request);

 private:
  struct Stored {
    int32_t queue = 0;
    std::string properties;
    std::string body;
  };

  struct Exchange {
    net::Stream& client;
    const wire::Frame& request;
    wire::FieldReader fields;
  };

  void Send(Exchange& exchange);
  void EndTransaction(Exchange& exchange);
  void Pull(Exchange& exchange);
  void Search(Exchange& exchange);
  void Pop(Exchange& exchange);
  void Acknowledge(Exchange& exchange);

  void Enqueue(Stored message);
  void FireTimers();
  void Append(std::string& out, std::string_view topic, int32_t queue, int64_t offset) const;
  [[nodiscard]] bool Hides(int32_t queue) const;
  [[nodiscard]] int64_t EndOf(int32_t queue) const { return std::ssize(queues_.at(queue)); }

  Fault fault_;
  SystemClock clock_;
  std::vector<std::vector<Stored>> queues_{4};
  std::vector<int64_t> next_to_lease_ = std::vector<int64_t>(4);
  std::vector<Stored> halves_;  // By position.
  std::multimap<WallTime, Stored> timers_;
};

// Answers a route request: four queues, on this server.
void ReplyWithRoute(net::Stream& client, const wire::Frame& request);

}  // namespace settle::bench
