#include "node/node_test.h"

namespace settle::node {
namespace {

class LocksTest : public NodeTest {
 protected:
  Answer<Grant> Acquire(broker::LockRequest request = {}, Duration wait = {},
                        const Peer* peer = nullptr) {
    request.name = "job";
    if (request.term == 0ms) request.term = 10s;
    return Ask<Grant>(
        [&](const auto& done) { locks().Acquire(peer ? *peer : client, request, wait, done); });
  }

  Result<Grant> Renew(const std::string& secret) {
    return Await(Ask<Grant>([&](const auto& done) { locks().Renew("job", secret, {}, done); }));
  }

  Answer<size_t> Release(const std::string& secret, const std::optional<std::string>& id = {}) {
    return Ask<size_t>([&](const auto& done) { locks().Release("job", secret, id, done); });
  }

  bool IsHeld() { return !locks().List("", 10).empty(); }
  Locks& locks() { return machine.node().locks; }
};

TEST_F(LocksTest, AHolderThatHasLostItCanTouchNothingOfItsSuccessors) {
  const Grant first = Done(Acquire());
  EXPECT_EQ(FailureOf(Await(Acquire())), Code::kConflict);
  machine.clock.Advance(11s);
  EXPECT_EQ(FailureOf(Renew(first.secret)), Code::kConflict);

  const Grant second = Done(Acquire());
  EXPECT_GT(second.token, first.token);
  EXPECT_EQ(FailureOf(Await(Release(first.secret))), Code::kConflict);
  EXPECT_EQ(Renew(second.secret).value().token, second.token);
}

TEST_F(LocksTest, OnlyTheMonotonicClockCountsAndARestartGivesAFullTerm) {
  const Grant first = Done(Acquire());
  machine.clock.Leap(24h);
  machine.Pass(9s);
  CutPowerAndRestart();
  machine.Pass(9s);
  EXPECT_TRUE(IsHeld());
  machine.Pass(2s);
  EXPECT_FALSE(IsHeld());
  CutPowerAndRestart();
  machine.clock.Leap(-48h);
  EXPECT_GT(Done(Acquire()).token, first.token);
}

TEST_F(LocksTest, RetriesNeitherEnterNorLeaveTwice) {
  const Grant outer = Done(Acquire({.secret = "s", .request_id = "outer"}));
  EXPECT_EQ(Done(Acquire({.secret = "s", .request_id = "outer"})).entries, 1);
  EXPECT_EQ(FailureOf(Await(Acquire({.secret = "t", .request_id = "outer"}))), Code::kConflict);
  EXPECT_EQ(FailureOf(Await(Acquire({.request_id = "outer"}))), Code::kInvalid);
  const Grant inner = Done(Acquire({.term = 1ms, .secret = "s", .request_id = "inner"}));
  EXPECT_EQ(inner.token, outer.token);
  EXPECT_EQ(inner.term, 10s);

  EXPECT_EQ(Done(Release("s", "inner")), 1);
  EXPECT_EQ(Done(Release("s", "inner")), 1);
  EXPECT_FALSE(Await(Release("s", "never sent")));
  EXPECT_FALSE(Await(Acquire({.secret = "s", .request_id = "inner"})));
  EXPECT_EQ(Done(Release("s")), 0);
  EXPECT_FALSE(IsHeld());
}

TEST_F(LocksTest, WaitersAreServedInOrderOrGiveUp) {
  const Grant holder = Done(Acquire());
  const std::array waiters = {Acquire({}, 1min), Acquire({}, 1s), Acquire({}, 1min)};
  machine.Pass(2s);
  EXPECT_EQ(FailureOf(Await(waiters[1])), Code::kConflict);
  Done(Release(holder.secret));
  EXPECT_EQ(FailureOf(Await(Acquire())), Code::kConflict);
  EXPECT_EQ(Done(waiters[0]).waited, 1999ms);
  EXPECT_FALSE(*waiters[2]);
  machine.Pass(11s);
  EXPECT_GT(Done(waiters[2]).token, Done(waiters[0]).token);
}

TEST_F(LocksTest, AWaiterThatHasGoneIsNeverLeftHoldingIt) {
  FakeClient early(machine);
  FakeClient late(machine);
  const Grant holder = Done(Acquire());
  Acquire({}, 1min, &early);
  Acquire({}, 1min, &late);
  const Answer<Grant> present = Acquire({}, 1min);
  early.HangUp();
  Release(holder.secret);
  late.HangUp();
  machine.RunUntilIdle();
  EXPECT_TRUE(*present && **present);
}

TEST_F(LocksTest, AWaitersRetryKeepsTheGrantThatItsLostConnectionGot) {
  FakeClient lost(machine);
  const Grant holder = Done(Acquire());
  Acquire({.secret = "s", .request_id = "1"}, 1min, &lost);
  const Answer<Grant> other = Acquire({}, 1min);
  const Answer<Grant> retry = Acquire({.secret = "s", .request_id = "1"}, 1min);
  Release(holder.secret);
  lost.HangUp();
  EXPECT_EQ(Done(retry).entries, 1);
  machine.Pass(1s);
  EXPECT_FALSE(*other);
}

TEST_F(LocksTest, AStalledDiskDoesNotUseUpATerm) {
  machine.disk_stalled = true;
  const Answer<Grant> slow = Acquire();
  machine.Pass(11s);
  EXPECT_FALSE(*slow);
  machine.disk_stalled = false;
  EXPECT_TRUE(Renew(Done(slow).secret));
}

TEST_F(LocksTest, HoldTimesBoundItWhateverItsHolderDoes) {
  Done(Release(Done(Acquire({.min_hold = 30s})).secret));
  machine.Pass(29s);
  CutPowerAndRestart();
  EXPECT_EQ(FailureOf(Await(Acquire())), Code::kConflict);
  machine.Pass(2s);

  const Grant capped = Done(Acquire({.max_hold = 12s}));
  machine.Pass(9s);
  EXPECT_EQ(Renew(capped.secret).value().term, 3s);
  machine.Pass(4s);
  EXPECT_EQ(FailureOf(Renew(capped.secret)), Code::kConflict);
}

TEST_F(LocksTest, AForcedReleaseIsAudited) {
  const Grant holder = Done(Acquire());
  const Answer<Grant> next = Acquire({}, 1min);
  Done(Ask<void>([&](const auto& done) { locks().Free("job", "operator", "stuck", done); }));
  EXPECT_GT(Done(next).token, holder.token);
  const auto trail = Done(Ask<Listing<broker::AuditEntry>>(
      [&](const auto& done) { machine.node().parking.ListAudit(0, 10, done); }));
  EXPECT_EQ(trail.rows.at(0).second.subject, "job");
}

}  // namespace
}  // namespace settle::node
