#include <future>
#include <map>

#include "base/units.h"
#include "messaging/fixture.h"
#include "wire/ordering.h"

namespace settle::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAreArray;

TEST(StockProducer, DeliversEveryMemberOfAMessageToATopicThatItMakes) {
  Scene scene(0);
  const Message message{.topic = scene.topic,
                        .body = std::string("\0\x01\x02\xFF", 4) + std::string(4 * kMiB - 4, 'x'),
                        .tag = "paid",
                        .keys = {"order-7", "客户"},
                        .ordering_key = "account 3",
                        .idempotency_key = "payment-7",
                        .properties = {{"amount", "12"}, {"Note", "\"ünï\"\n"}}};
  Received received;
  const Consumer consumer = Must(Consumer::Start(scene.Consuming(received)));

  const Sent sent = Must(Must(Producer::Start(scene.Producing())).Send(message));

  const ReceivedMessage got = received.AwaitCount(1)[0];
  EXPECT_TRUE(static_cast<const Message&>(got) == message);
  EXPECT_EQ(std::tie(got.id, got.broker, got.queue, got.offset),
            std::tie(sent.id, sent.broker, sent.queue, sent.offset));
  EXPECT_EQ(got.group, scene.group);
  EXPECT_EQ(got.attempt, 1);
}

TEST(StockProducer, FinishesAsyncAndOneWaySendsBeforeItIsDestroyed) {
  Scene scene;
  Record<Sent> answers;
  {
    Producer producer = Must(Producer::Start(scene.Producing()));
    const auto keep = [&answers](Result<Sent> sent) { answers.Add(Must(std::move(sent))); };
    for (const auto& body : Numbers(0, 200)) Must(producer.SendAsync(scene.Saying(body), keep));
    Must(producer.Flush());
    EXPECT_EQ(answers.size(), 200);
    for (const auto& body : Numbers(200, 400)) Must(producer.SendOneWay(scene.Saying(body)));
  }

  std::map<int32_t, int> per_queue;
  for (const Sent& sent : answers.all()) ++per_queue[sent.queue];
  EXPECT_EQ(per_queue.size(), 4);
  Received received;
  const Consumer consumer = Must(Consumer::Start(scene.Consuming(received)));
  EXPECT_THAT(BodiesOf(received.AwaitCount(400)), UnorderedElementsAreArray(Numbers(0, 400)));
}

TEST(StockProducer, StoresABatchSideBySide) {
  Scene scene;
  std::vector batch = {scene.Saying("a"), scene.Saying("b"), scene.Saying("c")};
  batch[1].tag = "middle";
  const Sent sent = Must(Must(Producer::Start(scene.Producing())).SendBatch(batch));

  Received received;
  const Consumer consumer = Must(Consumer::Start(scene.Consuming(received)));
  const auto got = received.AwaitCount(3);
  EXPECT_THAT(BodiesOf(got), ElementsAre("a", "b", "c"));
  EXPECT_EQ(got[0].id, sent.id);
  EXPECT_NE(got[1].id, sent.id);
  EXPECT_EQ(got[1].tag, "middle");
  EXPECT_EQ(got[2].tag, "");
  EXPECT_EQ(std::pair(got[2].queue, got[2].offset), std::pair(sent.queue, sent.offset + 2));
}

TEST(StockProducer, KeepsEachOrderingKeyInOrderInTheServersQueueForIt) {
  Scene scene(5);
  Producer producer = Must(Producer::Start(scene.Producing()));
  for (const std::string& body : Numbers(0, 30)) {
    for (const char* key : {"ann", "bob", "a-longer-key-that-overflows", "é"}) {
      Must(producer.SendOneWay({.topic = scene.topic, .body = body, .ordering_key = key}));
    }
  }

  Received received;
  const Consumer consumer = Must(Consumer::Start(scene.Consuming(received)));
  std::map<std::string, std::vector<std::string>> by_key;
  for (const ReceivedMessage& message : received.AwaitCount(120)) {
    EXPECT_EQ(message.queue, wire::QueueOfKey(message.ordering_key, 5));
    by_key[message.ordering_key].push_back(message.body);
  }
  for (const auto& [key, bodies] : by_key) EXPECT_EQ(bodies, Numbers(0, 30)) << key;
}

TEST(StockProducer, HoldsADelayedMessageUntilItsTime) {
  Scene scene;
  Message message = scene.Saying("later");
  message.deliver_at = SystemClock().Wall() + (IsRocketMq() ? 3s : 300ms);
  Must(Must(Producer::Start(scene.Producing())).Send(message));

  Received received;
  const Consumer consumer = Must(Consumer::Start(scene.Consuming(received)));
  EXPECT_EQ(received.AwaitCount(1)[0].deliver_at, message.deliver_at);
  // RocketMQ rounds down.
  EXPECT_GE(SystemClock().Wall(), *message.deliver_at - (IsRocketMq() ? 1s : 0s));
}

TEST(StockProducer, DeliversOnlyTheTransactionsThatCommitOrThatALaterRunVouchesFor) {
  Scene scene(1);
  ProducerOptions options = scene.Producing();
  options.group = scene.group;
  options.check = [](const ReceivedMessage&) { return Verdict::kUnknown; };
  {
    Producer first_run = Must(Producer::Start(options));
    Must(first_run.RollBack(Must(first_run.Prepare(scene.Saying("rolled back")))));
    Must(first_run.Commit(Must(first_run.Prepare(scene.Saying("committed")))));
    for (const char* body : {"denied", "vouched for"}) {
      Message orphan = scene.Saying(body);
      orphan.properties["CHECK_IMMUNITY_TIME_IN_SECONDS"] = "2";
      Must(first_run.Prepare(orphan));
    }
  }
  Received asked;
  options.check = [&asked](const ReceivedMessage& message) {
    asked.Add(message);
    return message.body == "denied" ? Verdict::kRollBack : Verdict::kCommit;
  };
  const Producer second_run = Must(Producer::Start(options));

  EXPECT_THAT(BodiesOf(asked.AwaitCount(2)), ElementsAre("denied", "vouched for"));
  EXPECT_EQ(asked.all()[0].topic, scene.topic);
  ASSERT_TRUE(Await([&] { return scene.Stored().size() >= 2; }));
  EXPECT_THAT(BodiesOf(scene.Stored()), ElementsAre("committed", "vouched for"));
}

TEST(Producer, GivesARepeatTheFirstAnswerAndRefusesAnotherBody) {
  Scene scene;
  Producer producer = Must(Producer::Start(scene.Producing()));
  Message message{.topic = scene.topic, .body = "7", .idempotency_key = "payment"};
  const Sent first = Must(producer.Send(message));
  const Sent again = Must(producer.Send(message));
  message.body = "8";

  EXPECT_EQ(std::pair(again.queue, again.offset), std::pair(first.queue, first.offset));
  EXPECT_THAT(producer.Send(message), FailsWith(Code::kBadMessage, "payment"));
  EXPECT_THAT(BodiesOf(scene.Stored()), ElementsAre("7"));
}

TEST(Producer, NamesWhatIsWrongWithAMessageAndSendsNothing) {
  Scene scene;
  Producer producer = Must(Producer::Start(scene.Producing()));
  const std::string& topic = scene.topic;
  const std::vector<std::pair<Message, std::string>> cases = {
      {{topic, ""}, "body"},
      {{topic, std::string(4 * kMiB + 1, 'x')}, "body"},
      {{.topic = topic, .body = "x", .tag = "a\x02TRAN_MSG\x01true"}, "tag"},
      {{.topic = topic, .body = "x", .keys = {"two words"}}, "keys"},
      {{.topic = topic, .body = "x", .properties = {{"DELAY", "3"}}}, "'DELAY' is reserved"},
      {{.topic = topic, .body = "x", .properties = {{"empty", ""}}}, "'empty'"},
      {{.topic = topic, .body = "x", .properties = {{"a", std::string(70'000, 'x')}}}, "limit"}};
  for (const auto& [message, words] : cases) {
    EXPECT_THAT(producer.Send(message), FailsWith(Code::kBadMessage, words));
    EXPECT_THAT(producer.SendBatch({scene.Saying("good"), message}),
                FailsWith(Code::kBadMessage, "message 2"));
  }
  EXPECT_THAT(producer.Send({"a/b", "x"}), FailsWith(Code::kInvalid, "topic name 'a/b'"));
  EXPECT_THAT(producer.SendBatch({scene.Saying("x"), {"other", "x"}}),
              FailsWith(Code::kBadMessage, "topic"));
  EXPECT_THAT(producer.Prepare(scene.Saying("x")), FailsWith(Code::kInvalid, "check"));
  EXPECT_THAT(Producer::Start({.name_servers = {"127.0.0.1:1;127.0.0.1:2"}}),
              FailsWith(Code::kInvalid, "name_servers"));
  EXPECT_TRUE(scene.Stored().empty());
}

TEST(Producer, SurvivesACallbackThatThrowsOrWouldWaitForItself) {
  Scene scene;
  Producer producer = Must(Producer::Start(scene.Producing()));
  Must(producer.SendAsync(scene.Saying("first"), [&](const Result<Sent>&) {
    EXPECT_THAT(producer.Send(scene.Saying("never")), FailsWith(Code::kInvalid, "callback"));
    EXPECT_THAT(producer.Flush(), FailsWith(Code::kInvalid, "callback"));
    EXPECT_TRUE(producer.SendOneWay(scene.Saying("second")));
    throw std::runtime_error("out of paper");
  }));
  Must(producer.Flush());
  Must(producer.Flush());

  EXPECT_TRUE(scene.HasReported("out of paper"));
  EXPECT_EQ(scene.Stored().size(), 2);
}

}  // namespace
}  // namespace settle::test
