#include "broker/groups.h"
#include "broker/retention.h"
#include "node/callbacks.h"
#include "node/node_test.h"

namespace settle::node {
namespace {

using broker::RowFate;
using Kind = broker::WriteBack::Kind;

class SourcesTest : public NodeTest {
 protected:
  static broker::SourceRow Row(const std::string& id, std::string_view ordering_key = "",
                               const std::string& topic = "orders") {
    broker::SourceRow row{.id = id, .label = "id " + id, .topic = topic, .body = id};
    EXPECT_TRUE(wire::AddUsersProperty(row.properties, wire::property::kOrderingKey, ordering_key));
    return row;
  }

  static broker::SourceRow Keyed(broker::SourceRow row) {
    wire::AppendProperty(row.properties, wire::property::kIdempotencyKey, row.id);
    return row;
  }

  void Open(const broker::SourceConfig& config) {
    ASSERT_TRUE(Save(broker::TopicConfig{"orders", 1, 1}));
    source_ = Done(Ask<broker::SourceId>([&](const auto& done) { sources().Open(config, done); }));
  }

  std::vector<RowFate> Relay(const std::vector<broker::SourceRow>& rows) {
    return Done(
        Ask<std::vector<RowFate>>([&](const auto& done) { sources().Relay(source_, rows, done); }));
  }

  std::vector<std::pair<Kind, int>> WriteBack() {
    const auto listed = Done(Ask<Sources::WriteBacks>(
        [&](const auto& done) { sources().ListWriteBacks(source_, done); }));
    sources().Confirm(source_, listed, [] {});
    machine.RunUntilIdle();
    std::vector<std::pair<Kind, int>> kinds;
    kinds.reserve(listed.size());
    for (const auto& each : listed)
      kinds.emplace_back(each.write_back.kind, each.write_back.failures);
    return kinds;
  }

  void Settle() { sources().Settle(source_); }

  void AddCallback(bool ordered = false) {
    Done(Ask<void>([&](const auto& done) {
      node::AddCallback(machine.node().ledger,
                        {"shop", {.topic = "orders", .url = "u", .ordered = ordered}, {10s}}, {},
                        done);
    }));
  }

  SeenMessages Receive() {
    machine.RunUntilIdle();
    return Done(client.Receive("shop", "orders", {.terms = broker::TermsOf(*group().callback)}));
  }

  // Posts the next message, and returns its body.
  std::string Post(int32_t status) {
    const Seen seen = Receive().at(0);
    const wire::Message message{.topic = "orders",
                                .position = seen.position,
                                .reconsume_count = seen.reconsume_count,
                                .body = seen.body,
                                .properties = seen.properties};
    Done(client.Decide([&](const broker::Decision& decision) {
      broker::FinishAttempt(decision, group(), seen.receipt, message,
                            {.succeeded = status == 200, .status = status, .reply = "said"}, 0ms);
      return Status();
    }));
    return seen.body;
  }

  Attempts ListAttempts(AttemptsQuery query = {}) {
    query.group = group().id;
    return Done(Ask<Attempts>(
        [&](const auto& done) { node::ListAttempts(machine.node().ledger, query, done); }));
  }

  const broker::Group& group() { return *machine.state().groups.Find("shop"); }

 private:
  Sources& sources() { return machine.node().sources; }

  broker::SourceId source_{};
};

TEST_F(SourcesTest, ARowsKeyLastsAWholeWindowFromWhenItLeavesItsTable) {
  Open({"bank"});
  EXPECT_THAT(Relay({Keyed(Row("1"))}), ElementsAre(RowFate::kSent));
  StopAndRestart();
  PassDays(10);
  EXPECT_THAT(Relay({Keyed(Row("1"))}), ElementsAre(RowFate::kRepeat));
  Settle();
  PassDays(2);
  EXPECT_TRUE(Send("1", {{"IDEMPOTENCY_KEY", "1"}}).repeat);
  PassDays(2);
  EXPECT_FALSE(Send("1", {{"IDEMPOTENCY_KEY", "1"}}).repeat);
}

TEST_F(SourcesTest, ARowIsSyncedBeforeItsRelayHearsEvenIfSendsAreNot) {
  machine.config.store.sync_every_write = false;
  StopAndRestart();
  Open({"bank"});
  for (int row = 0; row < 10; ++row) {
    Relay({Keyed(Row(std::to_string(row)))});
    CutPowerAndRestart();
  }
  EXPECT_THAT(BodiesIn(), SizeIs(10));
}

TEST_F(SourcesTest, MessagesAreKeptForTheFirstGroupToCome) {
  machine.config.rules.young_queue_bytes = 0;
  StopAndRestart();
  Open({"bank"});
  Relay({Keyed(Row("1")), Keyed(Row("2"))});
  PassDays(30);
  EXPECT_THAT(BodiesIn(), ElementsAre("1", "2"));
  EXPECT_THAT(broker::TopicsAwaitingGroup(machine.state()), SizeIs(1));
  const QueueId queue{machine.state().topics.Find("orders")->id, 0};
  EXPECT_EQ(broker::StartOfNewGroup(machine.state(), machine.config.rules, queue), 0);

  Done(client.Commit("late", "orders", 1));
  PassDays(1);
  EXPECT_THAT(BodiesIn(), ElementsAre("2"));
  EXPECT_THAT(broker::TopicsAwaitingGroup(machine.state()), IsEmpty());
}

TEST_F(SourcesTest, ABadRowIsParkedOnceAndHoldsUpOnlyItsKey) {
  Open({"bank"});
  const std::vector rows = {Keyed(Row("1", "a", "no.dots")), Keyed(Row("2", "a")),
                            Keyed(Row("3", "b"))};
  EXPECT_THAT(Relay(rows), ElementsAre(RowFate::kParked, RowFate::kHeldUp, RowFate::kSent));
  StopAndRestart();
  EXPECT_THAT(Relay(rows), ElementsAre(RowFate::kParked, RowFate::kHeldUp, RowFate::kRepeat));
  const auto parked = client.ListParked();
  ASSERT_THAT(parked, SizeIs(1));
  EXPECT_THAT(parked[0].second.detail, HasSubstr("no.dots"));

  ASSERT_TRUE(client.Unpark(parked[0].first, broker::Action::kRetry));
  CutPowerAndRestart();
  EXPECT_THAT(Relay({Keyed(Row("1", "a"))}), ElementsAre(RowFate::kParked));
  EXPECT_THAT(WriteBack(), ElementsAre(std::pair(Kind::kRetry, 0)));
  Relay({Keyed(Row("1", "a")), Keyed(Row("2", "a"))});
  EXPECT_THAT(BodiesIn(), ElementsAre("3", "1", "2"));
}

TEST_F(SourcesTest, AMarkedRowIsARepeatOnlyUntilItsMarkIsConfirmed) {
  Open({"bank", /*marks=*/true});
  Relay({Row("1")});
  PassDays(10);
  CutPowerAndRestart();
  EXPECT_THAT(Relay({Row("1")}), ElementsAre(RowFate::kRepeat));
  EXPECT_THAT(WriteBack(), ElementsAre(std::pair(Kind::kSent, 0)));
  EXPECT_THAT(WriteBack(), IsEmpty());
  EXPECT_THAT(Relay({Row("1")}), ElementsAre(RowFate::kSent));
}

TEST_F(SourcesTest, ARowHearsOfEachAttemptOfItsCallback) {
  Open({"bank", /*marks=*/true, "shop"});
  AddCallback();
  Relay({Row("1")});
  Post(500);
  EXPECT_THAT(WriteBack(), ElementsAre(std::pair(Kind::kFailed, 1)));
  EXPECT_THAT(Relay({Row("1")}), ElementsAre(RowFate::kRepeat));
  machine.Pass(9s);
  EXPECT_THAT(Receive(), IsEmpty());
  machine.Pass(2s);
  Post(503);
  EXPECT_THAT(WriteBack(), ElementsAre(std::pair(Kind::kGaveUp, 2)));

  const auto parked = client.ListParked();
  ASSERT_THAT(parked, SizeIs(1));
  EXPECT_THAT(parked[0].second.detail, HasSubstr("HTTP 503 'said'"));
  ASSERT_TRUE(client.Unpark(parked[0].first, broker::Action::kRetry));
  Post(200);
  EXPECT_THAT(WriteBack(), ElementsAre(std::pair(Kind::kCalled, 0)));
  EXPECT_THAT(ListAttempts({.message = client.ReadAll("orders").at(0).position}).rows, SizeIs(3));
}

TEST_F(SourcesTest, AProducerCannotPassItsMessageOffAsARow) {
  Open({"bank", /*marks=*/true, "shop"});
  AddCallback();
  Send("forged", {{"OUTBOX_ROW", "1:MQ=="}});
  Post(200);
  EXPECT_THAT(WriteBack(), IsEmpty());
}

using CallbacksTest = SourcesTest;

TEST_F(CallbacksTest, AnAttemptThatACrashCutShortIsNoFailure) {
  AddCallback();
  Send("paid");
  ASSERT_THAT(Receive(), SizeIs(1));
  CutPowerAndRestart();
  AbandonAllAttempts(machine.node().ledger, [] {});
  machine.Pass(250ms);
  EXPECT_EQ(Receive().at(0).reconsume_count, 0);
}

TEST_F(CallbacksTest, AnOrderedFailureHoldsUpItsQueueForItsWholeWait) {
  AddCallback(/*ordered=*/true);
  Send("first");
  Send("second");
  Post(500);
  CutPowerAndRestart();
  AbandonAllAttempts(machine.node().ledger, [] {});
  machine.Pass(9s);
  EXPECT_THAT(Receive(), IsEmpty());
  machine.Pass(2s);
  EXPECT_EQ(Post(500), "first");
  EXPECT_EQ(Post(200), "second");
  EXPECT_THAT(client.ListParked(), SizeIs(1));
}

TEST_F(CallbacksTest, AttemptsArePagedNewestFirstAndKeptForAWeek) {
  AddCallback();
  for (const char* id : {"a", "b", "c"}) {
    Send("paid", {{"UNIQ_KEY", id}});
    Post(200);
  }
  PassDays(6);
  const Attempts page = ListAttempts({.limit = 2});
  EXPECT_EQ(page.rows.at(0).second.message_id, "c");
  EXPECT_EQ(ListAttempts({.from = page.next}).rows.at(0).second.message_id, "a");
  PassDays(3);
  EXPECT_THAT(ListAttempts().rows, IsEmpty());
}

TEST_F(CallbacksTest, NoConsumerCanTakeACallbacksMessages) {
  AddCallback();
  EXPECT_EQ(FailureOf(broker::CheckMayRead(group(), /*broadcast=*/false)), Code::kForbidden);
}

}  // namespace
}  // namespace settle::node
