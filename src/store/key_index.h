#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/ids.h"
#include "base/time.h"
#include "store/database.h"

// From the hash of a key to the positions of the messages that may have it.
//
// A row for each key would cost several times the whole send. Instead the log is divided into eras,
// and an era's keys into buckets: a key is 8 bytes appended to its bucket, and each checkpoint
// saves a bucket as one row.

namespace settle::store {

enum class KeyKind : uint8_t { kUserKey, kClientId };

// It is stored, so it must never change.
enum class KeyHash : uint64_t {};
KeyHash HashKey(TopicId topic, KeyKind kind, std::string_view key);

// Both ends are included.
struct TimeRange {
  WallTime first = WallTime::min();
  WallTime last = WallTime::max();

  [[nodiscard]] bool Overlaps(TimeRange other) const {
    return first <= other.last && other.first <= last;
  }
};

// The keys of consecutive messages of one era.
struct KeyRun {
  static constexpr size_t kBuckets = 1024;

  Position first{};
  TimeRange stored;
  std::array<std::vector<uint64_t>, kBuckets> buckets;
};

using KeyRuns = std::vector<KeyRun>;

// The keys that no checkpoint has saved yet. Only the loop's thread may use it.
class RecentKeys {
 public:
  // Requires: neither positions nor times decrease.
  void Add(KeyHash hash, Position position, WallTime stored_at);

  // Newest first. Some may have been stored at other times.
  [[nodiscard]] std::vector<Position> Find(KeyHash hash, TimeRange stored) const;

  // As for RecentIndex.
  [[nodiscard]] size_t added() const { return added_; }
  std::shared_ptr<const KeyRuns> Freeze();
  void DropFrozen() { frozen_.reset(); }

 private:
  std::shared_ptr<const KeyRuns> frozen_;
  KeyRuns growing_;
  size_t added_ = 0;
};

// All older keys, in the index database. Every call blocks; any thread may use it.
class SavedKeys {
 public:
  explicit SavedKeys(Database& database) : database_(database) {}

  static void AddRows(const KeyRuns& runs, RowChanges& rows);

  // As RecentKeys::Find(), until `visit` returns false. It gives at least those in the range.
  Status Find(KeyHash hash, TimeRange stored, Position from, Position to,
              const std::function<bool(Position)>& visit) const;

  // Removes the keys of those messages in the range that are not among the sorted `survivors`.
  Status Prune(Position from, Position to, std::span<const Position> survivors) const;

 private:
  Database& database_;
};

}  // namespace settle::store
