#include <atomic>
#include <future>
#include <thread>

#include "lock_fixture.h"

// What every back end promises while it can be reached.
namespace settle::test {
namespace {

using LockContract = LockFixture;
INSTANTIATE_TEST_SUITE_P(, LockContract,
                         testing::Values("settle", "sqlite", "postgres", "mariadb", "redis",
                                         "zookeeper"),
                         KindAsName);

TEST_P(LockContract, LetsOneInAtATimeWithTokensThatGrow) {
  std::atomic<int> inside;
  std::atomic<int64_t> latest;
  std::vector<std::jthread> threads;
  for (const LockClient& client : {locks, locks, rival, rival}) {
    threads.emplace_back([&, client] {
      for (int turn = 0; turn < 15; ++turn) {
        Result<Lock> lock = client.Acquire(name, Patiently());
        ASSERT_OK(lock);
        EXPECT_EQ(++inside, 1);
        EXPECT_LT(latest.exchange(lock->token()), lock->token());
        std::this_thread::sleep_for(1ms);
        --inside;
        ASSERT_OK(lock->Release());
      }
    });
  }
}

TEST_P(LockContract, IsEnteredAgainByItsOwnThreadAndFreedByTheLastToLeave) {
  Result<Lock> outer = locks.Acquire(name, {.ttl = Endless()});
  Result<Lock> inner = locks.Acquire(name, {.wait = 0s});
  ASSERT_OK(outer);
  ASSERT_OK(inner);
  EXPECT_EQ(inner->token(), outer->token());
  EXPECT_FAILS(locks.Acquire(name, {.wait = 50ms, .reentrant = false}), Code::kConflict);
  std::jthread([&] { EXPECT_FAILS(locks.Acquire(name, {.wait = 50ms}), Code::kConflict); }).join();

  ASSERT_OK(outer->Release());
  EXPECT_FAILS(outer->Release(), Code::kConflict);
  EXPECT_TRUE(IsTaken());
  ASSERT_OK(inner->Release());
  ASSERT_OK(rival.Acquire(name, {.wait = 0s}));
}

TEST_P(LockContract, ComparesNamesAsBytes) {
  std::vector<Lock> held;
  for (const char* odd : {"e", "E", "e ", "é", "e/f", "e%2Ff", ".", "..", "'\"`; --", "?#{0}"}) {
    Result<Lock> lock = rival.Acquire(odd, {.wait = 0s, .reentrant = false});
    ASSERT_OK(lock) << odd;
    held.push_back(std::move(*lock));
    EXPECT_FAILS(rival.Acquire(odd, {.wait = 0s, .reentrant = false}), Code::kConflict) << odd;
  }
  ASSERT_OK(rival.Acquire(std::string(255, '/'), Patiently()));
}

TEST_P(LockContract, IsRenewedForAJobThatOutlastsItsTerm) {
  Result<Lock> lock = locks.Acquire(name, {.ttl = 3s});
  ASSERT_OK(lock);
  EXPECT_FAILS(rival.Acquire(name, {.wait = 3500ms}), Code::kConflict);
  ASSERT_OK(lock->Release());
  ASSERT_OK(NewClient().Acquire(name, Patiently())) << "the waiter that gave up is in the way";
}

TEST_P(LockContract, IsNotRenewedForEverForAHolderThatIsStuck) {
  const Result<Lock> stuck = locks.Acquire(name, {.ttl = 2s, .max_hold = 200ms});
  ASSERT_OK(stuck);
  const Result<Lock> next = rival.Acquire(name, Patiently());
  ASSERT_OK(next);
  EXPECT_FAILS(stuck->Check(), Code::kConflict, "max_hold");
  EXPECT_TRUE(Await([&] { return stuck->lost().stop_requested(); }));
}

TEST_P(LockContract, KeepsOthersOutForTheMinimumHold) {
  const auto start = std::chrono::steady_clock::now();
  ASSERT_OK(locks.Acquire(name, {.ttl = Endless(), .min_hold = 500ms}));
  ASSERT_OK(rival.Acquire(name, Patiently()));
  EXPECT_GE(std::chrono::steady_clock::now() - start, 490ms);
}

TEST_P(LockContract, PassesOnFromAHolderThatIsKilled) {
  Child holder = NewHolder(1s);
  const int64_t token = std::stoll(holder.ReadLine());
  holder.Signal(SIGKILL);
  const Result<Lock> next = rival.Acquire(name, Patiently());
  ASSERT_OK(next);
  EXPECT_GT(next->token(), token);
}

TEST_P(LockContract, TellsAPausedHolderOnWakingAndKeepsItFromFreeingItsSuccessor) {
  Child holder = NewHolder(1500ms);
  const int64_t token = std::stoll(holder.ReadLine());
  holder.Pause();
  Result<Lock> next = rival.Acquire(name, Patiently());
  ASSERT_OK(next);
  EXPECT_GT(next->token(), token);

  holder.WriteLine("");
  holder.Signal(SIGCONT);
  EXPECT_EQ(holder.ReadLine(), "lost, and refused");
  EXPECT_EQ(holder.Wait(), 0);
  EXPECT_TRUE(IsTaken());
  ASSERT_OK(next->Release());
}

}  // namespace
}  // namespace settle::test
