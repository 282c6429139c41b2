#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "settle/credentials.h"
#include "settle/message.h"
#include "settle/result.h"

namespace settle {

// A topic, and at most one kind of filter. All members of a group should subscribe alike.
struct Subscription {
  std::string topic;
  std::vector<std::string> tags;  // Only messages that have one of these.
  std::string sql;                // Only those whose properties meet this SQL92 condition.
};

enum class StartAt : uint8_t { kOldest, kNewest };

struct ConsumerOptions {
  // HOST[:PORT] of each name server. Any one that is up will do.
  std::vector<std::string> name_servers = {"127.0.0.1:9876"};
  Credentials credentials;
  std::string group;
  std::vector<Subscription> subscriptions;

  // Give one of these, or neither and call Receive(). An error or an exception fails the message,
  // or the whole batch. They run on the consumer's own threads.
  std::function<Status(const ReceivedMessage&)> handler;
  std::function<Status(std::span<const ReceivedMessage>)> batch_handler;
  int32_t threads = 1;

  // The most messages in a batch or a Delivery. They are of one queue, and none waits for more.
  int32_t max_batch = 32;

  // One batch of a queue at a time, across the group. A failure holds up its queue.
  bool ordered = false;

  // Every member gets every message. Its place is kept only in memory.
  bool broadcast = false;

  // Where to begin if the group has no place yet. By default the oldest; for broadcast the newest.
  std::optional<StartAt> start_at;

  // After this many failures a message is parked, or in a broadcast dropped and reported. By
  // default 17; for an ordered or broadcast consumer, no limit.
  std::optional<int32_t> max_attempts;

  // A failed message goes back to its broker, and returns on the group's schedule: after 10 s, 30 s
  // and so on. This names one of the delay levels instead, from 1 (a second) to 18 (two hours).
  std::optional<int32_t> retry_level;

  // An ordered or broadcast consumer keeps a failed message, and tries again after this long.
  std::chrono::milliseconds retry_pause = std::chrono::seconds(1);

  // How far to read ahead of the oldest unfinished messages. Each queue has an equal share, and
  // may go past it by one reply: 256 KiB, or one message.
  size_t max_buffered_bytes = 16 << 20;

  // How long to wait for a server's answer.
  std::chrono::milliseconds timeout = std::chrono::seconds(5);

  // Hears of failed handlers and of trouble with servers, one error at a time, on any thread. It
  // must not block or call the consumer. By default, each goes to standard error.
  std::function<void(const Error&)> on_error;
};

// Messages from Receive(), which are unfinished until Acknowledge(). Destroying it sooner fails
// them. It may move to another thread, and may outlive its consumer, which then hears nothing.
class Delivery {
 public:
  Delivery();  // Empty.
  Delivery(Delivery&&) noexcept;
  Delivery& operator=(Delivery&&) noexcept;
  ~Delivery();

  // Valid until this is destroyed or assigned to.
  [[nodiscard]] std::span<const ReceivedMessage> messages() const;

  // Only the first call of either counts.
  void Acknowledge();
  void Retry();

 private:
  friend class Consumer;
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

// A member of a consumer group on Settle or RocketMQ, beside any stock clients. It reconnects, and
// takes its share of the queues as members and brokers come and go. Thread-safe.
//
// Delivery is at least once. The group's offset never passes a message that is unfinished, so a
// crash or a rebalance can repeat messages, and loses none.
class Consumer {
 public:
  // Returns once the consumer knows where it begins in its queues, or after the timeout. Fails on
  // bad options, or if a broker refuses the group or a filter. Servers that are away, and topics
  // that do not exist yet, are reported and waited for. A handler may run before this returns.
  static Result<Consumer> Start(ConsumerOptions options);

  Consumer(Consumer&&) noexcept;
  Consumer& operator=(Consumer&&) noexcept;
  // Stops first. Requires: no other call is running, and this is not one of its own threads.
  ~Consumer();

  // Waits that long for messages, and gives an empty Delivery if none come. Fails with kInvalid if
  // there is a handler, and with kConflict once the consumer is stopped.
  Result<Delivery> Receive(std::chrono::milliseconds wait);

  // Delivers no more, waits for running handlers, stores the offsets and leaves the group. A
  // Delivery that is still open has until the timeout. Fails if an offset may not be stored, so
  // that finished messages may come again; and with kInvalid, doing nothing, within a handler.
  Status Stop();

 private:
  class Parts;
  explicit Consumer(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace settle
