#include <sqlite3.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "base/units.h"
#include "messaging/fixture.h"
#include "sdk/fake_server.h"
#include "sdk/topic.h"
#include "settle/outbox.h"

namespace settle::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAreArray;

// Long enough that a healthy server on a busy machine nearly always answers.
constexpr Duration kShortTimeout = 1s;

// Sends until one is stored directly, so that the producer is connected.
void Connect(Producer& producer, const Scene& scene) {
  ASSERT_TRUE(Await([&] {
    const Result<Sent> sent =
        producer.Send({.topic = scene.topic, .body = "hello", .idempotency_key = "hello"});
    return sent && !sent->fell_back;
  }));
}

TEST(Outage, TellsASendThatMayBeStoredFromOneThatIsNot) {
  SettleServer server;
  Scene scene(1, server.name_server());
  ProducerOptions options = scene.Producing();
  options.timeout = kShortTimeout;
  Producer producer = Must(Producer::Start(options));
  Connect(producer, scene);

  server.process().Pause();
  EXPECT_THAT(producer.Send(scene.Saying("unknown")), FailsWith(Code::kUnknownOutcome, "reply"));
  ASSERT_TRUE(Await([&] { return scene.HasReported("stopped answering"); }));
  EXPECT_THAT(producer.Send(scene.Saying("not sent")), FailsWith(Code::kUnavailable, "cannot use"));
  server.process().Signal(SIGCONT);
  Connect(producer, scene);

  EXPECT_THAT(BodiesOf(scene.Stored()), ElementsAre("hello", "unknown"));
}

TEST(Outage, StoresEachKeyedSendOnceAndDeliversAllThroughCrashes) {
  constexpr int kCount = 3000;
  SettleServer server;
  Scene scene(4, server.name_server());
  server.Kill();
  Received received;
  const Consumer consumer = Must(Consumer::Start(scene.Consuming(received)));
  Producer producer = Must(Producer::Start(scene.Producing()));
  server.Start();

  Record<bool> answers;
  for (int number = 0; number < kCount; ++number) {
    const std::string text = std::to_string(number);
    Must(producer.SendAsync(
        {.topic = scene.topic, .body = text, .idempotency_key = text},
        [&answers](const Result<Sent>& sent) { answers.Add(sent.has_value()); }));
    if (number % 1000 == 100) answers.AwaitCount(number);
    if (number % 1000 == 900) server.Restart();
  }

  EXPECT_THAT(answers.AwaitCount(kCount), testing::Each(true));
  const auto distinct = [](const std::vector<ReceivedMessage>& messages) {
    const std::vector<std::string> bodies = BodiesOf(messages);
    return std::set(bodies.begin(), bodies.end()).size();
  };
  EXPECT_EQ(scene.Stored().size(), kCount);
  EXPECT_EQ(distinct(scene.Stored()), kCount);
  EXPECT_TRUE(Await([&] { return distinct(received.all()) == kCount; }));
}

TEST(Outage, KeepsAFailedMessageUnfinishedUntilABrokerTakesItBack) {
  SettleServer server;
  Scene scene(1, server.name_server());
  scene.SendAll({"fragile"});
  Consumer consumer = Must(Consumer::Start(scene.Consuming()));
  Delivery delivery = Must(consumer.Receive(kPatience));
  server.Kill();
  ASSERT_TRUE(Await([&] { return scene.HasReported("cannot use"); }));

  delivery.Retry();
  delivery = Must(consumer.Receive(kPatience));
  EXPECT_EQ(delivery.messages().size(), 1);
  delivery.Retry();
  EXPECT_THAT(consumer.Stop(), FailsWith(Code::kUnknownOutcome, "offsets"));

  server.Start();
  EXPECT_EQ(scene.CommittedOffset().value_or(0), 0);
}

TEST(Outage, FallsBackUnderTheSameKeySoThatBothRoutesMakeOneMessage) {
  const TempDirectory folder;
  const std::string file = folder.path() / "app.db";
  sqlite3* handle = nullptr;
  ASSERT_EQ(sqlite3_open(file.c_str(), &handle), SQLITE_OK);
  sqlite3_busy_timeout(handle, kPatience.count());
  Database database = Database::Own(std::shared_ptr<sqlite3>(handle, sqlite3_close_v2));
  Must(database.Query("PRAGMA journal_mode = WAL"));  // A paused relay must hold up no writer.
  Must(database.CreateTables());
  SettleServer server({"--outbox", "app=sqlite:" + file});
  Scene scene(1, server.name_server());
  ProducerOptions options = scene.Producing();
  options.timeout = kShortTimeout;
  options.fallback = [&](const Message& message) -> Status {
    if (message.body == "refused") return Fail(Code::kUnavailable, "the database is away too");
    return message.body == "hello" ? Status() : Publish(database, message);
  };
  Producer producer = Must(Producer::Start(options));
  Connect(producer, scene);

  server.process().Pause();
  EXPECT_TRUE(Must(producer.Send(scene.Saying("both ways"))).fell_back);
  ASSERT_TRUE(Await([&] { return scene.HasReported("stopped answering"); }));
  Message ordered{.topic = scene.topic, .body = "ordered 1", .ordering_key = "key"};
  EXPECT_TRUE(Must(producer.Send(ordered)).fell_back);
  EXPECT_THAT(producer.Send(scene.Saying("refused")), FailsWith(Code::kUnavailable, "away too"));
  server.process().Signal(SIGCONT);
  Connect(producer, scene);
  ordered.body = "ordered 2";
  EXPECT_TRUE(Must(producer.Send(ordered)).fell_back);

  ASSERT_TRUE(Await([&] { return Must(database.Query("SELECT 1 FROM settle_outbox")).empty(); }));
  std::vector<std::string> stored = BodiesOf(scene.Stored());
  EXPECT_EQ(std::erase(stored, "both ways"), 1);
  EXPECT_THAT(stored, ElementsAre("hello", "ordered 1", "ordered 2"));
}

TEST(Outage, SendsNothingBehindAFailedMessageOfTheSameOrderingKey) {
  SettleServer server;
  Scene scene(1, server.name_server());
  Producer producer = Must(Producer::Start(scene.Producing()));
  Connect(producer, scene);
  Record<Result<Sent>> answers;
  const auto keep = [&answers](Result<Sent> sent) { answers.Add(std::move(sent)); };

  server.process().Pause();
  Must(producer.SendAsync({scene.topic, "reuses a key", "", {}, "key", "hello"}, keep));
  Must(producer.SendAsync({scene.topic, "would overtake", "", {}, "key"}, keep));
  server.process().Signal(SIGCONT);

  EXPECT_THAT(answers.AwaitCount(2), ElementsAre(FailsWith(Code::kBadMessage, "hello"),
                                                 FailsWith(Code::kUnavailable, "earlier one")));
  EXPECT_EQ(scene.Stored().size(), 1);
}

TEST(Outage, HoldsNoMoreThanItsLimitWhileSendsAreStuck) {
  Record<Message> taken;
  std::atomic<bool> stuck = true;
  Producer producer = Must(Producer::Start({.name_servers = {Loopback(FreePort())},
                                            .timeout = 100ms,
                                            .max_pending_bytes = 1 * kMiB,
                                            .fallback =
                                                [&](const Message& message) {
                                                  stuck.wait(true);
                                                  taken.Add(message);
                                                  return Status();
                                                },
                                            .on_error = [](const Error&) {}}));
  const Message large{"topic", std::string(100 * kKiB, 'x')};
  for (int i = 0; i < 11; ++i) EXPECT_TRUE(producer.SendOneWay(large));
  EXPECT_THAT(producer.SendOneWay(large), FailsWith(Code::kUnavailable, "max_pending_bytes"));

  stuck = false;
  stuck.notify_all();
  Must(producer.Flush());
  EXPECT_EQ(taken.size(), 11);
}

TEST(Outage, SaysSoWhenTheServerMakesNoTopicsOrGroups) {
  SettleServer server({"--auto-create=false"});
  Scene scene(1, server.name_server());
  Producer producer = Must(Producer::Start(scene.Producing()));

  EXPECT_THAT(producer.Send({"missing", "x"}), FailsWith(Code::kNoTopic, "missing"));
  scene.AskBroker(sdk::PutTopic{"missing", 1});
  EXPECT_TRUE(producer.Send({"missing", "x"}));
  EXPECT_THAT(Consumer::Start(scene.Consuming()), FailsWith(Code::kNoGroup, scene.group));
}

// Two servers act as the brokers of one topic, behind a name server that knows of both.
TEST(Outage, FailsOverBetweenNameServersAndBrokers) {
  std::map<std::string, SettleServer> servers;
  Scene scene(0, servers["a"].name_server());
  const Scene other(0, servers["b"].name_server());
  const std::string route =
      fmt::format(R"({{"brokerDatas":[{{"brokerName":"a","brokerAddrs":{{"0":"{}"}}}},)"
                  R"({{"brokerName":"b","brokerAddrs":{{"0":"{}"}}}}],"queueDatas":[)"
                  R"({{"brokerName":"a","perm":6,"readQueueNums":1,"writeQueueNums":1}},)"
                  R"({{"brokerName":"b","perm":6,"readQueueNums":1,"writeQueueNums":1}}]}})",
                  scene.broker.ToString(), other.broker.ToString());
  const sdk::FakeServer silent([](net::Stream&, const wire::Frame&) {});
  const sdk::FakeServer ignorant([](net::Stream& client, const wire::Frame& request) {
    sdk::Reply(client, request.header.opaque, Raw(wire::ResultCode::kNoTopic));
  });
  const sdk::FakeServer informed([&route](net::Stream& client, const wire::Frame& request) {
    sdk::Reply(client, request.header.opaque, 0, {}, route);
  });
  const std::vector name_servers = {Loopback(FreePort()), silent.address().ToString(),
                                    ignorant.address().ToString(),
                                    fmt::format("localhost:{}", informed.address().port())};
  ProducerOptions producing = scene.Producing();
  Received received;
  ConsumerOptions consuming = scene.Consuming(received);
  producing.name_servers = consuming.name_servers = name_servers;
  Producer producer = Must(Producer::Start(producing));
  const Consumer consumer = Must(Consumer::Start(consuming));

  int sent = 0;
  const auto send = [&] {
    return Must(producer.Send(scene.Saying(std::to_string(sent++)))).broker;
  };
  for (const char* broker : {"a", "b"}) ASSERT_TRUE(Await([&] { return send() == broker; }));
  servers["a"].Kill();
  const auto is_noticed = [&](const Error& error) {
    return error.message.find(scene.broker.ToString()) != std::string::npos;
  };
  ASSERT_TRUE(Await([&] { return std::ranges::count_if(scene.errors.all(), is_noticed) >= 2; }));
  for (int i = 0; i < 10; ++i) EXPECT_EQ(send(), "b");
  servers["a"].Start();
  ASSERT_TRUE(Await([&] { return send() == "a"; }));

  EXPECT_THAT(BodiesOf(received.AwaitCount(sent)), UnorderedElementsAreArray(Numbers(0, sent)));
}

}  // namespace
}  // namespace settle::test
