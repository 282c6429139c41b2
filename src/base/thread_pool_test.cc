#include "base/thread_pool.h"

#include <gtest/gtest.h>

#include <latch>
#include <numeric>

#include "base/fake_tasks.h"

namespace settle {
namespace {

TEST(PoolThreads, OneThreadWorksInOrderOffTheLoop) {
  BlockingLoop loop;
  ThreadPool pool(loop, "test", 1);
  std::vector<int> results;
  for (int i = 0; i < 100; ++i) {
    RunThen(
        pool,
        [i, caller = std::this_thread::get_id()] {
          EXPECT_NE(std::this_thread::get_id(), caller);
          return i;
        },
        [&results](int result) { results.push_back(result); });
  }
  loop.RunNext(100);

  std::vector<int> expected(100);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(results, expected);
}

TEST(PoolThreads, SeveralThreadsWorkAtOnce) {
  BlockingLoop loop;
  std::latch all_started(3);
  ThreadPool pool(loop, "test", 3);
  int done = 0;
  for (int i = 0; i < 3; ++i) pool.Run([&] { all_started.arrive_and_wait(); }, [&] { ++done; });
  loop.RunNext(3);
  EXPECT_EQ(done, 3);
}

TEST(PoolThreads, WorkIsFreedBeforeItsEndIsReported) {
  BlockingLoop loop;
  ThreadPool pool(loop, "test", 1);
  auto owned = std::make_shared<int>();
  const std::weak_ptr<int> watched = owned;
  pool.Run([owned = std::move(owned)] {}, [&watched] { EXPECT_TRUE(watched.expired()); });
  loop.RunNext(1);
}

TEST(PoolThreads, StopWaitsForWorkThatHasStarted) {
  BlockingLoop loop;
  std::latch started(1);
  ThreadPool pool(loop, "test", 1);
  bool finished = false;
  pool.Run(
      [&] {
        started.count_down();
        finished = true;
      },
      [] {});
  started.wait();
  pool.Stop();
  EXPECT_TRUE(finished);
}

}  // namespace
}  // namespace settle
