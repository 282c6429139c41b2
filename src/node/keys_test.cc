#include "broker/attributes.h"
#include "broker/row_keys.h"
#include "node/node_test.h"

namespace settle::node {
namespace {

// The filter at its worst: the first key that is taken makes it unsure of every other.
class UnsureOnceStoring final : public broker::KeyRows {
 public:
  explicit UnsureOnceStoring(const broker::Decision& decision)
      : decision_(decision), last_message_(decision.state.last_message) {}

  Result<const std::string*> Find(const std::string& key) override {
    if (decision_.state.last_message == last_message_) return decision_.keys.Find(key);
    return Fail(Code::kBusy, "it is unsure");
  }

 private:
  const broker::Decision& decision_;
  Position last_message_;
};

class KeysTest : public NodeTest {
 protected:
  Result<broker::Sent> SendWithKey(std::string_view body, const std::string& key,
                                   Properties properties = {}) {
    properties["IDEMPOTENCY_KEY"] = key;
    return Await(client.Send("orders", body, properties));
  }

  broker::Sent SendHalf(std::string_view body) {
    return SendWithKey(body, "k", {{"TRAN_MSG", "true"}, {"PGROUP", "payers"}}).value();
  }

  // Each body's key is its first letter, unless that is a dash.
  Result<broker::Sent> SendBatch(const std::vector<std::string>& bodies) {
    std::list<std::string> properties;
    std::vector<wire::BatchEntry> entries;
    for (const std::string& body : bodies) {
      properties.emplace_back();
      if (body[0] != '-')
        wire::AppendProperty(properties.back(), "IDEMPOTENCY_KEY", body.substr(0, 1));
      entries.push_back({.body = body, .properties = properties.back()});
    }
    const broker::SendRequest request{
        .topic = "orders", .queue = 0, .messages = entries, .batch = true};
    return Await(Ask<broker::Sent>([&](const auto& done) {
      machine.node().ledger.DecideThen(
          [&](const broker::Decision& usual) {
            UnsureOnceStoring keys(usual);
            return broker::Send(
                {usual.state, usual.rules, usual.now, usual.headroom, usual.journal, keys},
                request);
          },
          done);
    }));
  }

  void SetAttribute(const broker::AttributeEdit& edit) {
    broker::TopicConfig config{"orders", 1, 1};
    ASSERT_TRUE(broker::EditAttribute(config, edit));
    ASSERT_TRUE(Save(config));
  }

  size_t CountKeyRows() {
    const auto scan = [this](const auto& done) {
      machine.node().ledger.store().tables().Scan("k", "l", 100, done);
    };
    return Done(Ask<store::Rows>(scan)).keys().size();
  }
};

TEST_F(KeysTest, ARepeatGetsTheFirstAnswerFromMemoryOrDisk) {
  Send("before");
  const broker::Sent first = SendWithKey("paid", "order-1").value();
  const auto expect_repeat = [&] {
    const broker::Sent again = SendWithKey("paid", "order-1").value();
    EXPECT_TRUE(again.repeat);
    EXPECT_EQ(again.offset, first.offset);
    EXPECT_EQ(again.positions, first.positions);
    EXPECT_EQ(FailureOf(SendWithKey("refunded", "order-1")), Code::kMismatch);
  };
  expect_repeat();
  CutPowerAndRestart();
  expect_repeat();
  StopAndRestart();
  expect_repeat();
  machine.Pass(1s);
  expect_repeat();

  EXPECT_FALSE(Done(client.Send("other", "paid", {{"IDEMPOTENCY_KEY", "order-1"}})).repeat);
  EXPECT_FALSE(SendWithKey("paid", "order-2")->repeat);
  EXPECT_THAT(BodiesIn(), ElementsAre("before", "paid", "paid"));
}

TEST_F(KeysTest, ARepeatIsNotAnsweredBeforeTheFirstHasCommitted) {
  machine.Pass(1s);
  machine.disk_stalled = true;
  client.Send("orders", "paid", {{"IDEMPOTENCY_KEY", "k"}});
  const Answer<broker::Sent> again = client.Send("orders", "paid", {{"IDEMPOTENCY_KEY", "k"}});
  machine.RunUntilIdle();
  EXPECT_FALSE(*again);

  machine.disk_stalled = false;
  CutPowerAndRestart();
  EXPECT_FALSE(SendWithKey("paid", "k")->repeat);
  EXPECT_THAT(BodiesIn(), ElementsAre("paid"));
}

TEST_F(KeysTest, AKeyLastsForItsWindowWhateverTheRetentionOrTheCalendar) {
  machine.config.rules.retention = 1h;
  StopAndRestart();
  ASSERT_TRUE(SendWithKey("paid", "k"));
  machine.clock.Leap(365 * 24h);
  machine.Pass(71h, 1h);
  EXPECT_THAT(BodiesIn(), IsEmpty());
  EXPECT_TRUE(SendWithKey("paid", "k")->repeat);

  PassDays(2);
  EXPECT_EQ(CountKeyRows(), 0);
  EXPECT_FALSE(SendWithKey("refunded", "k").value().repeat);
}

TEST_F(KeysTest, ATopicCanSetItsOwnWindow) {
  SetAttribute({"idempotency.window", "10s"});
  ASSERT_TRUE(SendWithKey("paid", "k"));
  machine.Pass(9s);
  EXPECT_TRUE(SendWithKey("paid", "k")->repeat);
  machine.Pass(3s);
  EXPECT_FALSE(SendWithKey("paid", "k")->repeat);
}

TEST_F(KeysTest, IdsAndKeysCountOnlyIfTheTopicSaysSo) {
  const auto repeats = [this](const std::string& id, const std::string& keys) {
    return Send("paid", {{"UNIQ_KEY", id}, {"KEYS", keys}}).repeat;
  };
  EXPECT_FALSE(repeats("1", "a") || repeats("1", "a"));
  SetAttribute({"idempotency.key", "id"});
  EXPECT_FALSE(repeats("1", "a") || repeats("2", "a"));
  EXPECT_TRUE(repeats("1", "b"));
  SetAttribute({"idempotency.key", "keys"});
  EXPECT_FALSE(repeats("1", "a") || repeats("1", "") || repeats("1", ""));
  EXPECT_TRUE(repeats("3", "a"));
}

TEST_F(KeysTest, ABatchLeavesOutRepeatsOrIsRefusedWhole) {
  ASSERT_TRUE(SendBatch({"a1", "b1"}));
  StopAndRestart();
  EXPECT_EQ(FailureOf(SendBatch({"c1", "b2"})), Code::kMismatch);
  EXPECT_EQ(FailureOf(SendBatch({"c1", "c2"})), Code::kMismatch);
  const broker::Sent mixed = SendBatch({"c1", "a1", "c1", "d1"}).value();
  EXPECT_EQ(mixed.positions[0], mixed.positions[2]);
  EXPECT_THAT(BodiesIn(), ElementsAre("a1", "b1", "c1", "d1"));
}

TEST_F(KeysTest, ABatchNeverWaitsForAKeyOnceItIsPartlyStored) {
  machine.Pass(1s);
  ASSERT_TRUE(SendBatch({"-1", "a1"}));
  EXPECT_THAT(BodiesIn(), ElementsAre("-1", "a1"));
}

TEST_F(KeysTest, AnIdThatTheBrokerMadeIsNoKey) {
  SetAttribute({"idempotency.key", "id"});
  Send("paid");
  EXPECT_EQ(CountKeyRows(), 0);
}

TEST_F(KeysTest, ADelayedRepeatSetsNoSecondTimer) {
  const broker::Sent first = SendWithKey("later", "k", {{"TIMER_DELAY_SEC", "5"}}).value();
  EXPECT_EQ(SendWithKey("later", "k", {{"TIMER_DELAY_SEC", "5"}})->timer, first.timer);
  machine.Pass(6s);
  EXPECT_THAT(BodiesIn(), ElementsAre("later"));
}

TEST_F(KeysTest, ATransactionTakesItsKeyOnlyWhenItCommits) {
  Done(client.End(VerdictOn(SendHalf("rolled back"), "payers", false)));
  const std::array halves = {SendHalf("paid"), SendHalf("paid"), SendHalf("other")};
  for (const broker::Sent& half : halves) {
    Done(client.End(VerdictOn(half, "payers", true)));
    StopAndRestart();
  }
  EXPECT_THAT(BodiesIn(), ElementsAre("paid"));
  EXPECT_EQ(FailureOf(SendWithKey("other", "k", {{"TRAN_MSG", "true"}, {"PGROUP", "payers"}})),
            Code::kMismatch);

  const auto parked = client.ListParked();
  ASSERT_THAT(parked, SizeIs(1));
  ASSERT_TRUE(client.Unpark(parked[0].first, broker::Action::kRetry));
  machine.Pass(1s);
  EXPECT_THAT(BodiesIn(), ElementsAre("paid", "other"));
}

TEST_F(KeysTest, RetriesAreNeverChecked) {
  Done(client.Commit("shop", "orders", 0));
  for (int copy = 0; copy < 2; ++copy) {
    EXPECT_FALSE(Done(client.Send("%RETRY%shop", "paid", {{"IDEMPOTENCY_KEY", "k"}})).repeat);
  }
}

TEST_F(KeysTest, ASenderCannotPutItsKeyUnderAnotherTopic) {
  ASSERT_TRUE(SendWithKey("forged", "k", {{"RETRY_TOPIC", "paid"}}));
  EXPECT_EQ(wire::FindProperty(client.ReadAll("orders").at(0).properties, "RETRY_TOPIC"), "");
}

TEST_F(KeysTest, AKeyIsShortText) {
  EXPECT_TRUE(SendWithKey("paid", std::string(255, 'k')));
  EXPECT_EQ(FailureOf(SendWithKey("paid", std::string(256, 'k'))), Code::kBadMessage);
  EXPECT_EQ(FailureOf(SendWithKey("paid", "k\xb6\xa9")), Code::kBadMessage);
}

TEST(KeyRows, OfVersion7UuidsAreInOrderOfTime) {
  std::string last;
  for (int millis = 0; millis < 1000; ++millis) {
    const std::string uuid = fmt::format("01a0b2c3-{:04x}-7000-8000-00000000000", millis);
    const std::string row = broker::KeyOfSend(TopicId{1}, uuid + '1');
    ASSERT_LT(std::exchange(last, row), row);
    ASSERT_NE(broker::KeyOfSend(TopicId{1}, uuid + '2'), row);
    ASSERT_NE(broker::KeyOfSend(TopicId{2}, uuid + '1'), row);
  }
}

TEST(KeyFilter, KnowsEveryKeyThatItHasAndFewOthers) {
  const auto key = [](int topic, int number) {
    return broker::KeyOfSend(TopicId(topic), std::to_string(number));
  };
  KeyFilter filter;
  constexpr int kKeys = 20'000;
  for (int number = 0; number < kKeys; ++number) filter.Add(key(1, number));
  for (int number = 0; number < kKeys; ++number) {
    ASSERT_TRUE(filter.MayHave(key(1, number)));
    ASSERT_FALSE(filter.MayHave(key(2, number)));
  }
}

}  // namespace
}  // namespace settle::node
