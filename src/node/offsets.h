#pragma once

#include <map>
#include <optional>

#include "node/ledger.h"

namespace settle::node {

// How far each group has got in each queue. Commits come with every pull, so they gather here and
// the changed ones are logged together. A crash repeats the messages of one period.
class Offsets {
 public:
  static constexpr Duration kFlushPeriod = 200ms;

  explicit Offsets(Ledger& ledger) : ledger_(ledger) {}

  // Fails with kInvalid past the end of the queue, where it would skip messages yet to come, and
  // with kConflict if another offset has been imposed.
  Status Commit(const broker::Group& group, QueueId queue, QueueOffset offset);

  [[nodiscard]] std::optional<QueueOffset> Find(const broker::Group& group, QueueId queue) const;

  // Moves the group, whatever its members are doing: their commits do not count until one of them
  // has come to that offset.
  Status Impose(const broker::Decision& decision, const broker::Group& group,
                const std::map<QueueId, QueueOffset>& offsets);
  [[nodiscard]] std::optional<QueueOffset> Imposed(const broker::Group& group, QueueId queue) const;

  // Logs what has gathered, as part of a decision that depends on it or must not be lost.
  void Flush(const broker::Decision& decision);
  Status Flush();

  void Tick();

 private:
  Ledger& ledger_;
  std::map<std::pair<GroupId, QueueId>, broker::OffsetCommit> gathered_;
  MonoTime flushed_at_;
};

}  // namespace settle::node
