#include <future>

#include "lock_fixture.h"
#include "support/relay.h"

// What every back end promises when the network or the server fails.
namespace settle::test {
namespace {

class LockFaults : public LockFixture {
 protected:
  Relay relay{SharedServer(GetParam()).port()};
  const LockClient remote = NewClient(relay.port());
};
INSTANTIATE_TEST_SUITE_P(, LockFaults,
                         testing::Values("settle", "postgres", "mariadb", "redis", "zookeeper"),
                         KindAsName);

TEST_P(LockFaults, TellsAHolderThatIsCutOffBeforeAnotherCanHaveIt) {
  Result<Lock> lock = remote.Acquire(name, {.ttl = 2s});
  ASSERT_OK(lock);
  relay.Cut();
  Result<Lock> next = rival.Acquire(name, Patiently());
  ASSERT_OK(next);
  EXPECT_FAILS(lock->Check(), Code::kConflict, "could not be renewed");
  EXPECT_TRUE(Await([&] { return lock->lost().stop_requested(); }));

  relay.Mend();
  EXPECT_FAILS(lock->Release(), Code::kConflict);
  EXPECT_TRUE(IsTaken());
  ASSERT_OK(next->Release());
}

TEST_P(LockFaults, IsTakenAndReleasedOnceWhicheverReplyIsLost) {
  const LockOptions options{.ttl = Endless(), .wait = kPatience};
  for (int passed = 0;; ++passed) {
    SCOPED_TRACE(passed);
    ASSERT_OK(remote.Acquire(name, options));
    relay.LoseReplyAfter(passed);
    Result<Lock> lock = remote.Acquire(name, options);
    ASSERT_OK(lock);
    EXPECT_TRUE(IsTaken());
    ASSERT_OK(lock->Release());
    const bool was_lost = relay.StopLosing();
    ASSERT_OK(rival.Acquire(name, Patiently()));
    if (was_lost) continue;
    EXPECT_GE(passed, 2);
    break;
  }
}

TEST_P(LockFaults, LeavesNoOrphanAfterAReleaseThatFailed) {
  // ZooKeeper waits a quarter of this for a connection.
  Result<Lock> lock = remote.Acquire(name, {.ttl = GetParam() == "zookeeper" ? 6s : Endless()});
  ASSERT_OK(lock);
  relay.Refuse();
  EXPECT_FAILS(lock->Release(), Code::kUnavailable, "not released yet");
  relay.Mend();
  ASSERT_OK(rival.Acquire(name, Patiently()));
}

TEST_P(LockFaults, IsNotGrantedToAWaiterWhoseTermRanOutInTheLine) {
  Result<Lock> first = locks.Acquire(name, {.ttl = Endless()});
  ASSERT_OK(first);
  ASSERT_OK(remote.Acquire("another", {.ttl = 1s}));
  auto waiter = std::async(std::launch::async,
                           [&] { return remote.Acquire(name, {.ttl = 1s, .wait = kPatience}); });
  ASSERT_EQ(waiter.wait_for(200ms), std::future_status::timeout);
  relay.Cut();
  ASSERT_OK(first->Release());
  Result<Lock> second = rival.Acquire(name, Patiently());
  ASSERT_OK(second);

  relay.Mend();
  EXPECT_EQ(waiter.wait_for(500ms), std::future_status::timeout);
  ASSERT_OK(second->Release());
  const Result<Lock> last = waiter.get();
  ASSERT_OK(last);
  EXPECT_GT(last->token(), second->token());
}

TEST_P(LockFaults, StaysItsHoldersThroughACrashOfTheServer) {
  Result<Lock> lock = remote.Acquire(name, {.ttl = Endless()});
  ASSERT_OK(lock);
  SharedServer(GetParam()).Kill();
  EXPECT_FAILS(NewClient().Acquire("another", {.ttl = 1s, .wait = 0s}), Code::kUnavailable);
  relay.Refuse();  // Until the server is ready.
  SharedServer(GetParam()).Start();
  relay.Mend();

  EXPECT_TRUE(IsTaken());
  ASSERT_OK(lock->Release());
  const Result<Lock> next = NewClient().Acquire(name, Patiently());
  ASSERT_OK(next);
  EXPECT_GT(next->token(), lock->token());
}

}  // namespace
}  // namespace settle::test
