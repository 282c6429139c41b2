#include "store/store.h"

#include <gtest/gtest.h>

#include "base/fake_tasks.h"
#include "base/posix_disk.h"
#include "base/temp_directory.h"
#include "base/thread_pool.h"
#include "store/fake_database.h"

namespace settle::store {
namespace {

// A store on a real disk and real threads, with a busy queue and a quiet one.
class StoreThreads : public testing::Test, private Store::Replay {
 protected:
  static constexpr QueueId kBusy{TopicId{1}, 0};
  static constexpr QueueId kQuiet{TopicId{2}, 0};

  StoreThreads() {
    const Machine machine{*disk, databases, loop, log_writer, readers, maintenance, cleaner};
    store = Store::Open(machine, {.segment_bytes = 64 * kKiB,
                                  .ballast_bytes = kBlockBytes,
                                  .tail_bytes = 256 * kKiB})
                .value();
    EXPECT_TRUE(store->Recover(*this));
    store->Watch([](const Status& status) { EXPECT_TRUE(status); });
  }

  void TearDown() override {
    for (ThreadPool* pool : {&log_writer, &readers, &maintenance, &cleaner}) pool->Stop();
  }

  void Append(QueueId queue) {
    while (!store->HasRoom()) loop.RunNext(1);
    const std::string body(500, 'x');
    wire::StoredMessage stored{
        .topic = queue.topic,
        .message = {.offset = ends[queue]++, .body = body, .properties = "KEYS\x01key"}};
    store->Append(stored);
  }

  void Checkpoint() {
    store->BeginCheckpoint("state");
    store->PublishCheckpoint();
    while (store->checkpointing()) loop.RunNext(1);
  }

  // These three check their own outcomes.
  void StartRead(QueueRange range) {
    ++under_way;
    const int count = static_cast<int>(range.end - range.begin);
    store->messages().Read({.range = range, .max_messages = count, .max_bytes = kMiB},
                           [this, count](const Result<QueuePage>& page) {
                             EXPECT_EQ(page.value().count, count);
                             --under_way;
                           });
  }

  void StartSearch() {
    ++under_way;
    store->messages().Search({.topic = kQuiet.topic,
                              .key = "key",
                              .last = store->published(),
                              .begins = {0},
                              .max_messages = 1000,
                              .max_bytes = kMiB},
                             [this, count = ends[kQuiet]](const Result<Matches>& matches) {
                               EXPECT_EQ(matches.value().count, count);
                               --under_way;
                             });
  }

  void StartCleaning(const QueueRange& busy) {
    ++under_way;
    store->Clean({.as_of = store->published(),
                  .queues = {{kBusy, busy}, {kQuiet, {kQuiet, 0, ends[kQuiet]}}}},
                 [this](const Status& status) {
                   EXPECT_TRUE(status) << status.error().message;
                   --under_way;
                 });
  }

  TempDirectory directory;
  std::unique_ptr<Disk> disk = OpenPosixDisk(directory.path()).value();
  FakeDatabaseEngine databases{*disk};
  BlockingLoop loop;
  ThreadPool log_writer{loop, "log-writer", 1};
  ThreadPool readers{loop, "reader", 3};
  ThreadPool maintenance{loop, "maintenance", 1};
  ThreadPool cleaner{loop, "cleaner", 1};
  std::unique_ptr<Store> store;
  std::map<QueueId, QueueOffset> ends;
  int under_way = 0;

 private:
  Status OnCheckpoint(std::string_view /*state*/) override { return {}; }
  void OnMessage(const wire::StoredMessage& /*stored*/) override {}
  Status OnChange(std::string_view /*change*/, Position /*position*/) override { return {}; }
};

TEST_F(StoreThreads, ReadsSearchesAndCleansWhileItAppends) {
  for (int round = 0; round < 12; ++round) {
    Append(kQuiet);
    for (int count = 0; count < 400; ++count) Append(kBusy);
    Checkpoint();
    while (under_way > 0) loop.RunNext(1);

    const QueueRange busy{kBusy, std::max<QueueOffset>(ends[kBusy] - 700, 0), ends[kBusy]};
    StartCleaning(busy);
    for (int reader = 0; reader < 3; ++reader) {
      StartRead(busy);
      StartRead({kQuiet, 0, ends[kQuiet]});
      StartSearch();
    }
  }
  while (under_way > 0) loop.RunNext(1);
  EXPECT_TRUE(disk->List("log").value().front().ends_with(".kept"));
}

}  // namespace
}  // namespace settle::store
