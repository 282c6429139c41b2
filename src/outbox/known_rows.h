#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <optional>
#include <string_view>

#include "base/hash_map.h"
#include "base/time.h"

namespace settle::outbox {

// The pending rows that the node has been given already, and the ordering keys that parked rows
// hold up. Both are kept as hashes, so a collision could delay a row, but never lose one.
class KnownRows {
 public:
  struct Row {
    uint64_t id = 0;
    uint64_t ordering_key = 0;  // Zero if it has none.
    WallTime since;             // When it was written, or else first seen.

    Row(std::string_view row_id, std::string_view key, WallTime written_at);
  };

  // Past this many that are sent and not finished, the rest wait in the table for a later sweep.
  static constexpr size_t kMostOpen = 200'000;

  // Whether the node should have this row. Requires: rows are met in the table's order.
  bool IsNew(const Row& row);

  void Given(const Row& row);
  void Parked(const Row& row);
  void Forget(const Row& row) { rows_.erase(row.id); }
  void Forget(std::string_view row_id);

  // A sweep meets every pending row. Only a new one lets an ordering key go, since it starts from
  // that key's first row.
  void BeginSweep();
  void EndSweep();

  [[nodiscard]] size_t size() const { return rows_.size(); }

  // As of the last sweep.
  [[nodiscard]] size_t parked() const { return last_.parked; }
  [[nodiscard]] std::optional<WallTime> oldest() const { return last_.oldest; }

 private:
  struct Entry {
    WallTime since;
    uint32_t met_in_sweep = 0;
    bool parked = false;
  };
  struct Tally {
    size_t parked = 0;
    std::optional<WallTime> oldest;
  };

  HashMap<uint64_t, Entry> rows_;
  boost::unordered_flat_set<uint64_t> held_up_;
  uint32_t sweep_ = 0;
  bool is_full_ = false;  // Until the next sweep, so that no row overtakes one that was left.
  Tally last_;
};

}  // namespace settle::outbox
