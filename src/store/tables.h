#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/tasks.h"
#include "store/database.h"

namespace settle::store {

// The changes made between two checkpoints.
struct TableLayer {
  RowChanges changes;
  std::shared_ptr<TableLayer> newer;

  // The latest, in this layer or a newer one. Null if there is none.
  [[nodiscard]] const std::optional<std::string>* FindChange(std::string_view key) const;
};

// Some rows that were asked for. They stay true however the tables change afterwards, so a
// decision can wait for other reads before it uses them. Do not keep them for long.
class Rows {
 public:
  // The present value, or null. Requires: `key` was asked for, or is one of keys().
  [[nodiscard]] const std::string* Find(std::string_view key) const;

  // After a scan: the keys that it found, in order.
  [[nodiscard]] const std::vector<std::string>& keys() const { return keys_; }
  // After a scan that stopped short, even with no keys: where to go on from.
  [[nodiscard]] const std::optional<std::string>& resume() const { return resume_; }

 private:
  friend class Tables;

  void ListKeys(const std::string& from, const std::string& to, size_t limit);

  std::shared_ptr<const TableLayer> layers_;  // Every change that `stored_` may lack.
  std::map<std::string, std::string, std::less<>> stored_;
  std::vector<std::string> keys_;
  std::optional<std::string> resume_;
};

// The broker's state that is too large for memory, as sorted rows. A change is seen at once, and
// stays in memory until a checkpoint has put it in the database. Only the loop's thread may use it.
class Tables {
 public:
  using Done = std::function<void(Result<Rows>)>;

  Tables(std::unique_ptr<Database> database, Worker& readers);

  void Put(std::string key, std::string value) { Change(std::move(key), std::move(value)); }
  void Erase(std::string key) { Change(std::move(key), std::nullopt); }

  // The key's value if it has changed recently, and otherwise null.
  [[nodiscard]] const std::optional<std::string>* FindChange(std::string_view key) const {
    return oldest_->FindChange(key);
  }

  // Calls `done` at once if every key has changed recently, and otherwise from the loop.
  void Get(std::vector<std::string> keys, Done done);

  // Up to `limit` rows from `from` up to but excluding `to`. Calls `done` from the loop.
  void Scan(std::string from, std::string to, size_t limit, Done done);

  // The memory taken by changes since the last Freeze().
  [[nodiscard]] size_t changed_bytes() const { return changed_bytes_; }

  // Starts a new layer, and returns the old one for another thread to write to database(). Call
  // DropFrozen() when that is done, and before freezing again.
  std::shared_ptr<const RowChanges> Freeze();
  void DropFrozen() { oldest_ = newest_; }

  [[nodiscard]] Database& database() { return *database_; }

 private:
  void Change(std::string key, std::optional<std::string> value);

  std::unique_ptr<Database> database_;
  Worker& readers_;
  std::shared_ptr<TableLayer> newest_ = std::make_shared<TableLayer>();
  std::shared_ptr<TableLayer> oldest_ = newest_;
  size_t changed_bytes_ = 0;
};

}  // namespace settle::store
