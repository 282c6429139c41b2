#include "node/node_test.h"

namespace settle::node {
namespace {

class DivisionTest : public NodeTest {
 protected:
  std::vector<std::string> Pull(FakeClient& reader, std::string_view topic, QueueOffset offset) {
    return Bodies(Done(reader.Pull("mixed", topic, offset)).messages);
  }

  bool IsReported(Conflicts::Kind kind) {
    return machine_.node().conflicts.all().contains({kind, "mixed"});
  }

  FakeClient other_{machine_, "other"};
};

TEST_F(DivisionTest, WhatOnlyAnotherMemberWantsIsParkedOnceAndNotSkipped) {
  client_.Join("mixed", {{"orders", "paid"}});
  other_.Join("mixed", {{"orders", "shipped"}});
  for (const char* tag : {"paid", "shipped", "unwanted"}) Send(tag, {{"TAGS", tag}});

  EXPECT_THAT(Pull(client_, "orders", 0), ElementsAre("paid"));
  EXPECT_THAT(Pull(client_, "orders", 0), ElementsAre("paid"));
  EXPECT_THAT(BodiesIn("%DLQ%mixed"), ElementsAre("shipped"));
  EXPECT_EQ(client_.ListParked().at(0).second.reason, broker::ParkedEntry::Reason::kMisrouted);
  EXPECT_TRUE(IsReported(Conflicts::Kind::kDifferentFilters));
}

TEST_F(DivisionTest, ARivalryHoldsThroughARestartAndEndsWhenMembersAgree) {
  client_.Join("mixed", {{"orders", "paid"}});
  other_.Join("mixed", {{"orders", "shipped"}});
  machine_.Pass(1s);
  Send("kept", {{"TAGS", "shipped"}});
  CutPowerAndRestart();
  machine_.Pass(1h, 1min);
  EXPECT_EQ(FailureOf(Await(client_.Pull("mixed", "orders", 0))), Code::kStaleSubscription);
  client_.Join("mixed", {{"orders", "paid"}});
  EXPECT_THAT(Pull(client_, "orders", 0), IsEmpty());

  for (int beat = 0; beat < 5; ++beat) {
    client_.Join("mixed", {{"orders", "paid"}});
    machine_.Pass(30s, 10s);
  }
  Send("skipped", {{"TAGS", "shipped"}});
  EXPECT_THAT(Pull(client_, "orders", 1), IsEmpty());
  EXPECT_THAT(BodiesIn("%DLQ%mixed"), ElementsAre("kept"));
}

TEST_F(DivisionTest, ReceiversByLeaseAlsoParkWhatAnotherWants) {
  client_.Join("mixed", {{"orders", "paid"}});
  other_.Join("mixed", {{"orders", "shipped"}});
  for (const char* tag : {"paid", "shipped"}) Send(tag, {{"TAGS", tag}});
  const ReceiveRequest request{
      .filter = *broker::CompileFilter("TAG", "paid"), .max_messages = 32, .terms = {10s}};
  EXPECT_THAT(Bodies(Done(client_.Receive("mixed", "orders", request))), ElementsAre("paid"));
  EXPECT_THAT(BodiesIn("%DLQ%mixed"), ElementsAre("shipped"));
}

TEST_F(DivisionTest, MembersWithDifferentTopicsEachSeeOnlyTheirOwnKind) {
  client_.Join("mixed", {{"orders", "*"}});
  EXPECT_THAT(other_.Join("mixed", {{"refunds", "*"}}), ElementsAre("other"));
  EXPECT_THAT(client_.Join("mixed", {{"orders", "*"}}), ElementsAre("client"));
  EXPECT_TRUE(IsReported(Conflicts::Kind::kDifferentTopics));
}

TEST_F(DivisionTest, OfTwoFactionsThatWantATopicOneReadsAndTheOtherFollows) {
  client_.Join("mixed", {{"orders", "*"}});
  other_.Join("mixed", {{"orders", "*"}, {"refunds", "*"}});
  Send("a");
  Send("b");
  EXPECT_THAT(Pull(other_, "orders", 0), IsEmpty());
  EXPECT_EQ(FailureOf(Await(other_.Commit("mixed", "orders", 2))), Code::kConflict);
  EXPECT_THAT(Pull(client_, "orders", 0), ElementsAre("a", "b"));
  Done(client_.Commit("mixed", "orders", 1));
  EXPECT_EQ(Done(other_.Pull("mixed", "orders", 0)).next, 1);

  client_.Disconnect();
  EXPECT_THAT(Pull(other_, "orders", 1), ElementsAre("b"));
}

TEST_F(DivisionTest, AMemberThatStandsByNeitherSwallowsAResetNorGoesBackWhenItTakesOver) {
  client_.Join("mixed", {{"orders", "*"}});
  other_.Join("mixed", {{"orders", "*"}, {"refunds", "*"}});
  for (const char* body : {"a", "b", "c"}) Send(body);
  const std::vector queues = {UseSeat(machine_.node().ledger, "mixed", "orders", 0)->queue};
  EXPECT_THAT(*machine_.node().queue_locks.Lock(other_, "mixed", other_.id, queues), IsEmpty());
  Done(client_.Reset("mixed", "orders", 1));
  Pull(other_, "orders", 1);
  Pull(other_, "orders", 1);
  EXPECT_EQ(Done(client_.Pull("mixed", "orders", 3)).next, 1);
  Pull(client_, "orders", 1);
  Done(client_.Commit("mixed", "orders", 2));

  client_.Disconnect();
  EXPECT_THAT(Pull(other_, "orders", 0), ElementsAre("c"));
}

TEST_F(DivisionTest, EachRetryGoesToTheFactionThatHasItsTopic) {
  client_.Join("mixed", {{"orders", "*"}});
  other_.Join("mixed", {{"refunds", "*"}});
  for (const char* topic : {"orders", "refunds"}) {
    Done(client_.Send(topic, topic));
    Done(client_.SendBack("mixed", client_.ReadAll(topic).at(0)));
  }
  machine_.Pass(10s);

  EXPECT_THAT(Pull(other_, "%RETRY%mixed", 0), IsEmpty());
  EXPECT_THAT(Pull(client_, "%RETRY%mixed", 0), ElementsAre("orders"));
  Done(client_.Commit("mixed", "%RETRY%mixed", 1));
  EXPECT_THAT(Pull(client_, "%RETRY%mixed", 1), IsEmpty());
  EXPECT_THAT(Pull(other_, "%RETRY%mixed", 0), ElementsAre("refunds"));
}

TEST_F(DivisionTest, MembersWithOneIdEachFindThemselvesAtAPlaceOfTheirOwn) {
  std::list<FakeClient> members;
  for (const char* id : {"host@1", "host@12", "host@1", "host@09", "host@1"}) {
    members.emplace_back(machine_, id).Join("mixed", {{"orders", "*"}});
  }
  std::vector<ptrdiff_t> places;
  for (FakeClient& member : members) {
    const std::vector<std::string> ids = member.Join("mixed", {{"orders", "*"}});
    EXPECT_THAT(ids, SizeIs(5));
    places.push_back(std::ranges::find(ids, member.id) - ids.begin());
  }
  EXPECT_THAT(places, UnorderedElementsAre(0, 1, 2, 3, 4));
  EXPECT_TRUE(IsReported(Conflicts::Kind::kSharedClientId));
}

TEST_F(DivisionTest, AQueueLockOutlastsItsHoldersConnectionByLessThanFortySeconds) {
  other_.id = client_.id;
  other_.Join("mixed", {{"orders", "*"}});
  const auto locks = [this](FakeClient& member) {
    const std::vector queues = {UseSeat(machine_.node().ledger, "mixed", "orders", 0)->queue};
    return machine_.node().queue_locks.Lock(member, "mixed", member.id, queues) == queues;
  };
  ASSERT_TRUE(locks(client_));
  EXPECT_FALSE(locks(other_));

  other_.id = "other";
  client_.Disconnect();
  machine_.Pass(31s);
  EXPECT_FALSE(locks(other_));
  const int notices = other_.notices;
  machine_.Pass(5s);
  EXPECT_GT(other_.notices, notices);
  EXPECT_TRUE(locks(other_));
}

}  // namespace
}  // namespace settle::node
