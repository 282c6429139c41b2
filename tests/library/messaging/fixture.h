#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/ids.h"
#include "bench/session.h"
#include "settle/consumer.h"
#include "settle/producer.h"
#include "support/await.h"
#include "support/servers.h"

// Suites whose names start with "Stock" ask only what RocketMQ does too. With SERVER=rocketmq in
// the environment, they run against it.
namespace settle::test {

constexpr const char* kRocketMqScript = SETTLE_SCRIPTS "/rocketmq";

// Of the server that most tests share.
const std::string& SharedNameServer();
bool IsRocketMq();

// Gives the value, or ends the test with the error.
template <typename T>
T Must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

MATCHER_P2(FailsWith, code, words, "") {
  if (arg) return false;
  *result_listener << "code " << static_cast<int>(arg.error().code) << ": " << arg.error().message;
  return arg.error().code == code && arg.error().message.find(words) != std::string::npos;
}

// "0", "1" and so on.
std::vector<std::string> Numbers(int first, int end);

// What handlers and callbacks have been given. Thread-safe.
template <typename T>
class Record {
 public:
  void Add(T value) {
    const std::lock_guard lock(mutex_);
    all_.push_back(std::move(value));
  }
  std::vector<T> all() const {
    const std::lock_guard lock(mutex_);
    return all_;
  }
  size_t size() const {
    const std::lock_guard lock(mutex_);
    return all_.size();
  }
  std::vector<T> AwaitCount(size_t count) const {
    if (Await([&] { return size() >= count; })) return all();
    throw std::runtime_error(fmt::format("only {} of {} came", size(), count));
  }

 private:
  mutable std::mutex mutex_;
  std::vector<T> all_;
};

using Received = Record<ReceivedMessage>;

std::vector<std::string> BodiesOf(const std::vector<ReceivedMessage>& messages);

// A new topic and a new group on one server.
class Scene {
 public:
  explicit Scene(int32_t queues = 4, std::string server = SharedNameServer());

  // Options that keep their errors in `errors`.
  ProducerOptions Producing();
  ConsumerOptions Consuming();
  ConsumerOptions Consuming(Received& into);

  Message Saying(std::string body) const { return {.topic = topic, .body = std::move(body)}; }
  void SendAll(const std::vector<std::string>& bodies);

  // All that the queues of a topic hold now, read by a new group.
  std::vector<ReceivedMessage> Stored();
  std::optional<QueueOffset> CommittedOffset(int32_t queue = 0);
  std::vector<ReceivedMessage> AwaitDeadLetters(size_t count);
  bool HasReported(std::string_view words) const;

  template <typename Request>
  typename Request::Reply AskBroker(const Request& request) {
    return Must(bench::Session(kPatience, {}).Ask(broker, request));
  }

  const std::string name_server;
  const std::string topic;
  const std::string group;
  HostPort broker;
  Record<Error> errors;

 private:
  int32_t queues_;
};

}  // namespace settle::test
