#include <atomic>
#include <cstdio>
#include <list>
#include <map>

#include "base/units.h"
#include "messaging/fixture.h"
#include "sdk/membership.h"
#include "sdk/send.h"
#include "sdk/topic.h"

namespace settle::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;
using testing::UnorderedElementsAreArray;

Delivery NextOf(Consumer& consumer) {
  Delivery delivery = Must(consumer.Receive(kPatience));
  if (delivery.messages().empty()) throw std::runtime_error("no message came");
  return delivery;
}

struct ResetOffset {
  using Reply = void;

  std::string_view group;
  std::string_view topic;

  void Write(sdk::Connection& connection, sdk::Connection::Done done) const {
    connection.Request(
        wire::RequestCode::kResetOffsets,
        std::to_array<wire::Field>(
            {{"group", group}, {"topic", topic}, {"timestamp", "1"}, {"isForce", "true"}}),
        {}, std::move(done));
  }
  static Status Read(const wire::Frame& reply) { return sdk::ExpectSuccess(reply.header); }
};

TEST(StockConsumer, FiltersByTagsAndBySql) {
  Scene scene(1);
  Producer producer = Must(Producer::Start(scene.Producing()));
  int amount = 0;
  for (const char* tag : {"BB", "Aa", "other", "已付"}) {  // The first two have one hash in Java.
    Must(producer.Send({.topic = scene.topic,
                        .body = tag,
                        .tag = tag,
                        .properties = {{"amount", std::to_string(++amount)}}}));
  }
  const auto read = [&](const Subscription& subscription, const char* suffix) {
    Received received;
    ConsumerOptions options = scene.Consuming(received);
    options.group += suffix;
    options.subscriptions = {subscription};
    const Consumer consumer = Must(Consumer::Start(options));
    return BodiesOf(received.AwaitCount(2));
  };

  EXPECT_THAT(read({.topic = scene.topic, .tags = {"Aa", "已付"}}, "1"), ElementsAre("Aa", "已付"));
  EXPECT_THAT(read({.topic = scene.topic, .sql = "amount > 2"}, "2"), ElementsAre("other", "已付"));
  ConsumerOptions broken = scene.Consuming();
  broken.subscriptions[0].sql = "amount >";
  EXPECT_THAT(Consumer::Start(broken), FailsWith(Code::kBadFilter, ""));
}

TEST(StockConsumer, RetriesWhatFailsOrThrowsAsTheSameMessageAndThenParksIt) {
  Scene scene(1);
  scene.SendAll({"fails once", "always throws", "fine"});
  Received attempts;
  ConsumerOptions options = scene.Consuming();
  options.max_attempts = 2;
  options.handler = [&attempts](const ReceivedMessage& message) -> Status {
    attempts.Add(message);
    if (message.body == "always throws") throw std::runtime_error("no such order");
    if (message.body == "fine" || message.attempt > 1) return {};
    return Fail(Code::kUnavailable, "the database is away");
  };
  const Consumer consumer = Must(Consumer::Start(options));

  const ReceivedMessage parked = scene.AwaitDeadLetters(1)[0];
  std::map<std::string, std::vector<int>> by_id;
  for (const ReceivedMessage& message : attempts.AwaitCount(5)) {
    EXPECT_EQ(message.topic, scene.topic);
    EXPECT_TRUE(message.properties.empty());
    by_id[message.id].push_back(message.attempt);
  }
  EXPECT_EQ(by_id.size(), 3);
  EXPECT_THAT(by_id[parked.id], ElementsAre(1, 2));
  EXPECT_EQ(parked.body, "always throws");
  EXPECT_TRUE(scene.HasReported("no such order"));
  EXPECT_TRUE(Await([&] { return scene.CommittedOffset() == 3; }));
}

TEST(StockConsumer, NeverCommitsPastAnUnfinishedMessage) {
  Scene scene(1);
  scene.SendAll(Numbers(0, 10));
  ConsumerOptions options = scene.Consuming();
  options.max_batch = 1;
  options.timeout = 2s;
  Consumer consumer = Must(Consumer::Start(options));
  std::vector<Delivery> deliveries(10);
  for (Delivery& delivery : deliveries) delivery = NextOf(consumer);
  for (const int done : {9, 8, 7, 6, 5, 4, 2, 1, 0}) deliveries[done].Acknowledge();

  EXPECT_THAT(consumer.Stop(), FailsWith(Code::kUnknownOutcome, "still open"));
  deliveries[3].Acknowledge();  // Too late to count.

  EXPECT_TRUE(Await([&] { return scene.CommittedOffset() >= 3; }));
  EXPECT_EQ(scene.CommittedOffset(), 3);
  EXPECT_THAT(consumer.Receive(0s), FailsWith(Code::kConflict, "stopped"));
}

TEST(StockConsumer, RetriesADeliveryThatIsDroppedAndResumesExactlyAfterAStop) {
  Scene scene(1);
  scene.SendAll(Numbers(0, 10));
  ConsumerOptions options = scene.Consuming();
  options.max_batch = 1;
  Consumer first = Must(Consumer::Start(options));
  NextOf(first).Acknowledge();
  NextOf(first);
  NextOf(first).Acknowledge();
  Must(first.Stop());

  Received received;
  const Consumer second = Must(Consumer::Start(scene.Consuming(received)));
  EXPECT_THAT(BodiesOf(received.AwaitCount(8)),
              UnorderedElementsAre("1", "3", "4", "5", "6", "7", "8", "9"));
}

TEST(StockConsumer, ReadsOnlySoFarPastAnUnfinishedMessage) {
  Scene scene(1);
  scene.SendAll(std::vector(40, std::string(100 * kKiB, 'x')));
  ConsumerOptions options = scene.Consuming();
  options.max_buffered_bytes = 1 * kMiB;
  Consumer consumer = Must(Consumer::Start(options));

  Delivery stuck = NextOf(consumer);
  size_t count = stuck.messages().size();
  for (Delivery next; !(next = Must(consumer.Receive(300ms))).messages().empty();) {
    count += next.messages().size();
    next.Acknowledge();
  }
  EXPECT_LE(count, 14);

  for (Delivery next = std::move(stuck); count < 40; count += next.messages().size()) {
    next.Acknowledge();
    next = NextOf(consumer);
  }
}

TEST(StockConsumer, BroadcastsWhatIsSentAfterEachStartsAndRetriesOnlyWhereItFailed) {
  Scene scene;
  scene.SendAll({"before"});
  ASSERT_TRUE(Await([&] { return scene.Stored().size() == 1; }));
  Received steady;
  Received flaky;
  ConsumerOptions options = scene.Consuming(steady);
  options.broadcast = true;
  const Consumer one = Must(Consumer::Start(options));
  options.max_attempts = 3;
  options.handler = [&flaky](const ReceivedMessage& message) -> Status {
    flaky.Add(message);
    return message.body == "0" ? Fail(Code::kInvalid, "no") : Status();
  };
  const Consumer other = Must(Consumer::Start(options));

  scene.SendAll(Numbers(0, 4));

  EXPECT_THAT(BodiesOf(flaky.AwaitCount(6)), UnorderedElementsAre("0", "0", "0", "1", "2", "3"));
  EXPECT_THAT(BodiesOf(steady.AwaitCount(4)), UnorderedElementsAreArray(Numbers(0, 4)));
  EXPECT_TRUE(Await([&] { return scene.HasReported("dropped message"); }));
}

TEST(StockConsumer, StartsAtTheNewestOnlyWhileItsGroupHasNoPlace) {
  Scene scene(1);
  scene.SendAll({"before"});
  ASSERT_TRUE(Await([&] { return scene.Stored().size() == 1; }));
  Received received;
  ConsumerOptions options = scene.Consuming(received);
  options.start_at = StartAt::kNewest;
  Must(Must(Consumer::Start(options)).Stop());
  scene.SendAll({"meanwhile"});

  const Consumer consumer = Must(Consumer::Start(options));
  EXPECT_THAT(BodiesOf(received.AwaitCount(1)), ElementsAre("meanwhile"));
}

TEST(StockConsumer, LosesNothingAsMembersComeAndGo) {
  Scene scene(5);
  Received received;
  ConsumerOptions options = scene.Consuming(received);
  options.threads = 3;
  Producer producer = Must(Producer::Start(scene.Producing()));
  std::list<Consumer> members;
  for (int round = 0; round < 10; ++round) {
    for (const auto& body : Numbers(100 * round, 100 * (round + 1))) {
      Must(producer.SendOneWay(scene.Saying(body)));
    }
    round % 3 == 2 ? members.pop_front() : members.push_back(Must(Consumer::Start(options)));
  }

  EXPECT_TRUE(Await([&] {
    const std::vector<std::string> bodies = BodiesOf(received.all());
    return std::set(bodies.begin(), bodies.end()).size() == 1000;
  }));
}

TEST(StockConsumer, HandlesEachQueueInOrderAndOnceThroughFailuresAndHandOvers) {
  constexpr int kEach = 150;
  Scene scene(3);
  Producer producer = Must(Producer::Start(scene.Producing()));
  std::array<Record<std::string>, 3> handled;
  std::array<std::atomic<int>, 3> running{};
  ConsumerOptions options = scene.Consuming();
  options.ordered = true;
  options.threads = 2;
  options.max_batch = 4;
  options.batch_handler = [&](std::span<const ReceivedMessage> batch) -> Status {
    const int32_t queue = batch[0].queue;
    EXPECT_EQ(++running.at(queue), 1);
    std::this_thread::sleep_for(5ms);  // Long enough for a hand-over to find a handler running.
    const bool fails = batch[0].offset % 20 == 0 && batch[0].attempt == 1;
    for (const ReceivedMessage& message : batch) {
      if (!fails) handled.at(queue).Add(message.body);
    }
    --running.at(queue);
    return fails ? Fail(Code::kConflict, "deadlock") : Status();
  };

  std::list<Consumer> members;
  for (int round = 0; round < 5; ++round) {
    for (const char* key : {"0", "1", "2"}) {
      std::vector<Message> batch;
      for (const auto& body : Numbers(round * kEach / 5, (round + 1) * kEach / 5)) {
        batch.push_back({.topic = scene.topic, .body = body, .ordering_key = key});
      }
      Must(producer.SendBatch(batch));
    }
    round == 3 ? members.pop_front() : members.push_back(Must(Consumer::Start(options)));
  }

  for (const auto& queue : handled) EXPECT_EQ(queue.AwaitCount(kEach), Numbers(0, kEach));
}

TEST(StockConsumer, ParksAnOrderedMessageThatIsOutOfAttemptsAndGoesOn) {
  Scene scene(1);
  scene.SendAll({"poison", "next"});
  Received attempts;
  ConsumerOptions options = scene.Consuming();
  options.ordered = true;
  options.max_attempts = 3;
  options.handler = [&attempts](const ReceivedMessage& message) -> Status {
    attempts.Add(message);
    return message.body == "poison" ? Fail(Code::kInvalid, "no") : Status();
  };
  const Consumer consumer = Must(Consumer::Start(options));

  EXPECT_THAT(BodiesOf(attempts.AwaitCount(4)), ElementsAre("poison", "poison", "poison", "next"));
  EXPECT_EQ(attempts.all()[2].attempt, 3);
  EXPECT_EQ(scene.AwaitDeadLetters(1)[0].body, "poison");
}

TEST(StockConsumer, FollowsAnOperatorsReset) {
  Scene scene(1);
  scene.SendAll({"a", "b"});
  Received received;
  const Consumer consumer = Must(Consumer::Start(scene.Consuming(received)));
  ASSERT_TRUE(Await([&] { return scene.CommittedOffset() == 2; }));

  scene.AskBroker(ResetOffset{scene.group, scene.topic});

  EXPECT_THAT(BodiesOf(received.AwaitCount(4)), ElementsAre("a", "b", "a", "b"));
}

TEST(Consumer, FailsABodyThatCannotBeInflatedWithoutItsNeighbours) {
  Scene scene(1);
  scene.SendAll({"before"});
  scene.AskBroker(sdk::Send{.group = "g", .topic = scene.topic, .system_flags = 1, .body = "junk"});
  scene.SendAll({"after"});
  Received received;
  ConsumerOptions options = scene.Consuming();
  options.max_attempts = 1;
  options.batch_handler = [&received](std::span<const ReceivedMessage> batch) {
    for (const ReceivedMessage& message : batch) received.Add(message);
    return Status();
  };
  const Consumer consumer = Must(Consumer::Start(options));

  ASSERT_TRUE(Await([&] { return scene.CommittedOffset() == 3; }));
  EXPECT_THAT(BodiesOf(received.all()), ElementsAre("before", "after"));
  EXPECT_TRUE(scene.HasReported("cannot read message"));
  EXPECT_EQ(scene.AskBroker(sdk::FindOffset{"%DLQ%" + scene.group, 0, sdk::QueueEnd::kNext}), 1);
}

TEST(Consumer, LeavesItsQueuesThoughAProgramThatItStartedRunsOn) {
  Scene scene(2);
  Consumer first = Must(Consumer::Start(scene.Consuming()));
  ASSERT_EQ(scene.AskBroker(sdk::ListMembers{scene.group}).size(), 1);
  // NOLINTNEXTLINE(bugprone-command-processor): the usual way, which closes no descriptors.
  const std::unique_ptr<FILE, int (*)(FILE*)> program(::popen("cat", "w"), ::pclose);
  const Consumer second = Must(Consumer::Start(scene.Consuming()));

  Must(first.Stop());

  EXPECT_TRUE(Await([&] { return scene.AskBroker(sdk::ListMembers{scene.group}).size() == 1; }));
}

TEST(Consumer, NamesTheOptionThatIsWrong) {
  Scene scene;
  const std::map<std::string, std::function<void(ConsumerOptions&)>> cases = {
      {"group name", [](ConsumerOptions& options) { options.group = ""; }},
      {"subscriptions", [](ConsumerOptions& options) { options.subscriptions.clear(); }},
      {"tags", [](ConsumerOptions& options) { options.subscriptions[0].tags = {"a || b"}; }},
      {"threads", [](ConsumerOptions& options) { options.threads = 0; }},
      {"retry_level", [](ConsumerOptions& options) { options.retry_level = 19; }},
      {"timeout", [](ConsumerOptions& options) { options.timeout = -1s; }}};
  for (const auto& [words, spoil] : cases) {
    ConsumerOptions options = scene.Consuming();
    spoil(options);
    EXPECT_THAT(Consumer::Start(options), FailsWith(Code::kInvalid, words));
  }
}

}  // namespace
}  // namespace settle::test
