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
    const Machine machine{*disk_, databases_, loop_, log_writer_, readers_, maintenance_, cleaner_};
    store_ = Store::Open(machine, {.segment_bytes = 64 * kKiB,
                                   .ballast_bytes = kBlockBytes,
                                   .tail_bytes = 256 * kKiB})
                 .value();
    EXPECT_TRUE(store_->Recover(*this));
    store_->Watch([](const Status& status) { EXPECT_TRUE(status); });
  }

  ~StoreThreads() override {
    for (ThreadPool* pool : {&log_writer_, &readers_, &maintenance_, &cleaner_}) pool->Stop();
  }

  void Append(QueueId queue) {
    while (!store_->HasRoom()) loop_.RunNext(1);
    const std::string body(500, 'x');
    wire::StoredMessage stored{
        .topic = queue.topic,
        .message = {.offset = ends_[queue]++, .body = body, .properties = "KEYS\x01key"}};
    store_->Append(stored);
  }

  void Checkpoint() {
    store_->BeginCheckpoint("state");
    store_->PublishCheckpoint();
    while (store_->checkpointing()) loop_.RunNext(1);
  }

  // These three check their own outcomes.
  void StartRead(QueueRange range) {
    ++under_way_;
    const int count = static_cast<int>(range.end - range.begin);
    store_->messages().Read({.range = range, .max_messages = count, .max_bytes = kMiB},
                            [this, count](const Result<QueuePage>& page) {
                              EXPECT_EQ(page.value().count, count);
                              --under_way_;
                            });
  }

  void StartSearch() {
    ++under_way_;
    store_->messages().Search({.topic = kQuiet.topic,
                               .key = "key",
                               .last = store_->published(),
                               .begins = {0},
                               .max_messages = 1000,
                               .max_bytes = kMiB},
                              [this, count = ends_[kQuiet]](const Result<Matches>& matches) {
                                EXPECT_EQ(matches.value().count, count);
                                --under_way_;
                              });
  }

  void StartCleaning(const QueueRange& busy) {
    ++under_way_;
    store_->Clean({.as_of = store_->published(),
                   .queues = {{kBusy, busy}, {kQuiet, {kQuiet, 0, ends_[kQuiet]}}}},
                  [this](const Status& status) {
                    EXPECT_TRUE(status) << status.error().message;
                    --under_way_;
                  });
  }

  TempDirectory directory_;
  std::unique_ptr<Disk> disk_ = OpenPosixDisk(directory_.path()).value();
  FakeDatabaseEngine databases_{*disk_};
  BlockingLoop loop_;
  ThreadPool log_writer_{loop_, "log-writer", 1};
  ThreadPool readers_{loop_, "reader", 3};
  ThreadPool maintenance_{loop_, "maintenance", 1};
  ThreadPool cleaner_{loop_, "cleaner", 1};
  std::unique_ptr<Store> store_;
  std::map<QueueId, QueueOffset> ends_;
  int under_way_ = 0;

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
    while (under_way_ > 0) loop_.RunNext(1);

    const QueueRange busy{kBusy, std::max<QueueOffset>(ends_[kBusy] - 700, 0), ends_[kBusy]};
    StartCleaning(busy);
    for (int reader = 0; reader < 3; ++reader) {
      StartRead(busy);
      StartRead({kQuiet, 0, ends_[kQuiet]});
      StartSearch();
    }
  }
  while (under_way_ > 0) loop_.RunNext(1);
  EXPECT_TRUE(disk_->List("log").value().front().ends_with(".kept"));
}

}  // namespace
}  // namespace settle::store
