#include "client/window.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <set>
#include <thread>

#include "client/share.h"
#include "client/stock.h"
#include "client/tenure.h"
#include "wire/message.h"

namespace settle::client {
namespace {

std::string Records(const std::vector<QueueOffset>& offsets) {
  std::string records;
  for (const QueueOffset offset : offsets) wire::AppendMessage(records, {.offset = offset});
  return records;
}

TEST(Page, RejectsOffsetsThatWouldMisleadACommit) {
  EXPECT_TRUE(Page::Read(Records({5, 7}), 5, 9, {}));
  EXPECT_FALSE(Page::Read(Records({4}), 5, 9, {}));
  EXPECT_FALSE(Page::Read(Records({7, 6}), 5, 9, {}));
  EXPECT_FALSE(Page::Read(Records({9}), 5, 9, {}));
  EXPECT_FALSE(Page::Read(Records({5}) + "x", 5, 9, {}));
}

TEST(Window, CommitsExactlyUpToTheOldestUnfinishedWhateverHappens) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const bool ordered = seed % 2 == 0;
    Window window(0, ordered);
    std::set<QueueOffset> unfinished;
    std::vector<Item*> out;
    MonoTime now;
    for (int step = 0; step < 300 || !unfinished.empty(); ++step) {
      window.Wake(now += 1ms);
      const auto choice = random() % 10;
      if (choice == 0 && step < 300) {
        std::vector<QueueOffset> offsets;  // With gaps, as a filter leaves.
        const QueueOffset next = window.next() + random() % 8;
        for (QueueOffset offset = window.next(); offset < next; ++offset) {
          if (random() % 3 != 0) offsets.push_back(offset);
        }
        window.Add(Page::Read(Records(offsets), window.next(), next, {}).value());
        unfinished.insert(offsets.begin(), offsets.end());
      } else if (choice < 4 && window.HasWork()) {
        std::vector<Item*> taken;
        window.Take(1 + random() % 3, taken);
        ASSERT_TRUE(!ordered || (out.empty() && taken[0]->offset == *unfinished.begin()));
        out.insert(out.end(), taken.begin(), taken.end());
      } else if (!out.empty()) {
        std::ranges::shuffle(out, random);
        Item* item = out.back();
        out.pop_back();
        if (choice == 4) window.PutBack(item);
        if (choice == 5) window.Rest(item, now + 5ms);
        if (choice == 4 || choice == 5) continue;
        ASSERT_EQ(unfinished.erase(item->offset), 1);
        window.Finish(item);
      }
      ASSERT_EQ(window.committable(), unfinished.empty() ? window.next() : *unfinished.begin());
    }
    EXPECT_EQ(window.bytes(), 0);
  }
}

TEST(RunOfMember, GivesTheFirstMembersOneQueueMore) {
  using Run = std::pair<size_t, size_t>;
  EXPECT_EQ(RunOfMember(8, 3, 0), Run(0, 3));
  EXPECT_EQ(RunOfMember(8, 3, 1), Run(3, 6));
  EXPECT_EQ(RunOfMember(8, 3, 2), Run(6, 8));
  EXPECT_EQ(RunOfMember(2, 3, 1), Run(1, 2));
  EXPECT_EQ(RunOfMember(2, 3, 2), Run(2, 2));
}

TEST(Tenure, TrustsALockFromWhenItAskedAndNotAfterARefusal) {
  const MonoTime start(1h);
  Tenure tenure;
  tenure.OnAsked(start);
  tenure.OnAnswer(true);
  tenure.OnAsked(start + 5s);
  tenure.OnAnswer(Fail(Code::kIo, "no reply"));
  EXPECT_EQ(tenure.trusted_until(), start + 30s);

  tenure.OnAsked(start + 6s);
  tenure.OnAnswer(false);
  EXPECT_LT(tenure.trusted_until(), start);
}

TEST(Stock, LetsNothingOutOnceTheLockMayHaveRunOut) {
  Stock stock;
  const auto shelf = std::make_shared<Shelf>(Shelf{.window = {0, true}});
  stock.Edit(shelf,
             [](Shelf& held) { held.window.Add(Page::Read(Records({0}), 0, 1, {}).value()); });
  const MonoTime now = SystemClock().Mono();
  Batch batch;

  stock.Edit(shelf, [now](Shelf& held) { held.open_until = now; });
  EXPECT_FALSE(stock.Take(batch, 1, now));
  stock.Edit(shelf, [now](Shelf& held) { held.open_until = now + 1h; });
  EXPECT_TRUE(stock.Take(batch, 1, now));
}

TEST(StockThreads, GivesEachItemToOneThread) {
  constexpr QueueOffset kEach = 500;
  Stock stock;
  std::atomic<QueueOffset> sum = 0;
  std::atomic<QueueOffset> left = 2 * kEach;
  std::vector<std::jthread> takers(4);
  for (std::jthread& taker : takers) {
    taker = std::jthread([&] {
      for (Batch batch; stock.Take(batch, 1, std::nullopt);) {
        sum += batch.items[0]->offset;
        stock.Finish(batch, /*succeeded=*/true);
        if (--left == 0) stock.Close();
      }
    });
  }
  for (const bool ordered : {false, true}) {
    const auto shelf = std::make_shared<Shelf>(Shelf{.window = {0, ordered}});
    for (QueueOffset at = 0; at < kEach; at += 2) {
      stock.Edit(shelf, [at](Shelf& held) {
        held.window.Add(Page::Read(Records({at, at + 1}), at, at + 2, {}).value());
      });
    }
  }
  takers.clear();
  EXPECT_EQ(sum, kEach * (kEach - 1));
}

}  // namespace
}  // namespace settle::client
