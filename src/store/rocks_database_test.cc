#include "store/rocks_database.h"

#include <gtest/gtest.h>

#include <random>

#include "base/posix_disk.h"
#include "base/temp_directory.h"

namespace settle::store {
namespace {

// The simulator's database is a map, so the real one must behave like one.
class RocksDatabaseTest : public testing::Test {
 protected:
  using Model = std::map<std::string, std::string>;

  static Model RowsOf(const Database& database) {
    Model rows;
    EXPECT_TRUE(database.Scan(
        "a", "z", [&rows](auto key, auto value) { return rows.emplace(key, value).second; }));
    return rows;
  }

  // Large enough to be split into several files.
  void WriteAtRandom() {
    RowChanges changes;
    for (int count = 0; count < 3000; ++count) {
      const std::string key = "hqt"[random_() % 3] + std::to_string(random_() % 2000);
      if (random_() % 4 == 0) {
        changes[key].reset();
        model_.erase(key);
      } else {
        changes[key] = model_[key] = std::string(random_() % 1500, static_cast<char>(count));
      }
    }
    ASSERT_TRUE(database_->Write(changes));
  }

  TempDirectory directory_;
  std::unique_ptr<Disk> disk_ = OpenPosixDisk(directory_.path()).value();
  std::unique_ptr<DatabaseEngine> engine_ = MakeRocksEngine(*disk_);
  std::unique_ptr<Database> database_ = engine_->Open("rows").value();
  std::mt19937 random_{1};
  Model model_;
};

TEST_F(RocksDatabaseTest, KeepsTheLatestOfEachRowAndACopyKeepsItsOwn) {
  WriteAtRandom();
  const Model copied = model_;
  ASSERT_TRUE(database_->CopyTo("copy"));
  for (int round = 0; round < 5; ++round) WriteAtRandom();
  EXPECT_EQ(database_->Get(model_.begin()->first).value(), model_.begin()->second);
  EXPECT_EQ(database_->Get("absent").value(), std::nullopt);

  database_.reset();
  EXPECT_TRUE(RowsOf(*engine_->Open("rows").value()) == model_);
  EXPECT_TRUE(RowsOf(*engine_->OpenFromCopy("copy", "restored").value()) == copied);
}

TEST_F(RocksDatabaseTest, ErasesARangeOfAnySize) {
  RowChanges rows = {{"a", "before"}, {"c", "after"}};
  for (int count = 0; count < 40'000; ++count) rows["b" + std::to_string(count)] = "";
  ASSERT_TRUE(database_->Write(rows));
  ASSERT_TRUE(EraseRows(*database_, "b", "c"));
  EXPECT_EQ(RowsOf(*database_), (Model{{"a", "before"}, {"c", "after"}}));
}

}  // namespace
}  // namespace settle::store
