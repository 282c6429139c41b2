#include "messaging/fixture.h"

#include <algorithm>
#include <cstdlib>

#include "base/secrets.h"
#include "sdk/progress.h"
#include "sdk/route.h"
#include "sdk/topic.h"

namespace settle::test {
namespace {

std::string StartRocketMq() {
  static const TempDirectory kData;
  const int offset = FreePort() - wire::kNameServerPort;
  static Child server({kRocketMqScript, "serve", "--data", kData.path(), "--port-offset",
                       std::to_string(offset), "brokerFastFailureEnable=false",
                       "transactionCheckInterval=4000", "transactionOpBatchInterval=200"},
                      {.last_signal = SIGTERM});
  if (server.ReadLine() != "ready") throw std::runtime_error("RocketMQ did not start");
  return Loopback(wire::kNameServerPort + offset);
}

std::string StartSettle() {
  static SettleServer server;
  return server.name_server();
}

std::string NewName(std::string_view kind) { return fmt::format("{}-{:.8}", kind, RandomToken()); }

Result<sdk::Route> RouteOf(const std::string& name_server, std::string_view topic) {
  return bench::Session(kPatience, {})
      .Ask(Must(HostPort::Parse(name_server, 0)), sdk::FindRoute{topic});
}

}  // namespace

bool IsRocketMq() {
  const char* server = std::getenv("SERVER");
  return server != nullptr && std::string_view(server) == "rocketmq";
}

const std::string& SharedNameServer() {
  static const std::string kAddress = IsRocketMq() ? StartRocketMq() : StartSettle();
  return kAddress;
}

std::vector<std::string> Numbers(int first, int end) {
  std::vector<std::string> numbers;
  for (int number = first; number < end; ++number) numbers.push_back(std::to_string(number));
  return numbers;
}

std::vector<std::string> BodiesOf(const std::vector<ReceivedMessage>& messages) {
  std::vector<std::string> bodies(messages.size());
  std::ranges::transform(messages, bodies.begin(), &ReceivedMessage::body);
  return bodies;
}

Scene::Scene(int32_t queues, std::string server)
    : name_server(std::move(server)),
      topic(NewName("topic")),
      group(NewName("group")),
      broker(Must(RouteOf(name_server, "DefaultCluster")).at(0).leader),
      queues_(queues) {
  if (queues == 0) return;
  AskBroker(sdk::PutTopic{topic, queues});
  EXPECT_TRUE(Await([this] { return RouteOf(name_server, topic).has_value(); }));
}

ProducerOptions Scene::Producing() {
  return {.name_servers = {name_server},
          .timeout = kPatience,
          .on_error = [this](const Error& error) { errors.Add(error); }};
}

ConsumerOptions Scene::Consuming() {
  return {.name_servers = {name_server},
          .group = group,
          .subscriptions = {{topic}},
          .retry_level = 1,
          .retry_pause = 1ms,
          .timeout = kPatience,
          .on_error = [this](const Error& error) { errors.Add(error); }};
}

ConsumerOptions Scene::Consuming(Received& into) {
  ConsumerOptions options = Consuming();
  options.handler = [&into](const ReceivedMessage& message) {
    into.Add(message);
    return Status();
  };
  return options;
}

void Scene::SendAll(const std::vector<std::string>& bodies) {
  Producer producer = Must(Producer::Start(Producing()));
  for (const std::string& body : bodies) Must(producer.Send(Saying(body)));
}

std::vector<ReceivedMessage> Scene::Stored() {
  size_t count = 0;
  for (int32_t queue = 0; queue < queues_; ++queue) {
    count += AskBroker(sdk::FindOffset{topic, queue, sdk::QueueEnd::kNext});
  }
  Received received;
  ConsumerOptions options = Consuming(received);
  options.group = NewName("reader");
  const Consumer consumer = Must(Consumer::Start(options));
  return received.AwaitCount(count);
}

std::optional<QueueOffset> Scene::CommittedOffset(int32_t queue) {
  return AskBroker(sdk::QueryOffset{group, topic, queue});
}

std::vector<ReceivedMessage> Scene::AwaitDeadLetters(size_t count) {
  Received received;
  ConsumerOptions options = Consuming(received);
  options.group = NewName("reader");
  options.subscriptions = {{"%DLQ%" + group}};
  const Consumer consumer = Must(Consumer::Start(options));
  return received.AwaitCount(count);
}

bool Scene::HasReported(std::string_view words) const {
  return std::ranges::any_of(errors.all(), [words](const Error& error) {
    return error.message.find(words) != std::string::npos;
  });
}

}  // namespace settle::test
