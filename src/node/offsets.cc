#include "node/offsets.h"

namespace settle::node {

Status Offsets::Commit(const broker::Group& group, QueueId queue, QueueOffset offset) {
  const QueueOffset end = ledger_.state().QueueAt(queue).end;
  if (offset < 0 || offset > end) {
    return Fail(Code::kInvalid, "offset {} is outside the queue, which ends at {}", offset, end);
  }
  const std::optional<QueueOffset> before = Find(group, queue);
  if (before == offset) return {};

  constexpr size_t kMostGathered = 10'000;
  if (gathered_.size() >= kMostGathered) SETTLE_TRY(Flush());
  broker::OffsetCommit& commit = gathered_[{group.id, queue}];
  commit = {group.id, queue, offset, commit.rewound || (before && offset < *before)};
  return {};
}

std::optional<QueueOffset> Offsets::Find(const broker::Group& group, QueueId queue) const {
  if (const auto* commit = FindIn(gathered_, std::pair(group.id, queue))) return commit->offset;
  if (const auto* progress = FindIn(group.progress, queue)) return progress->offset;
  return std::nullopt;
}

void Offsets::Flush(const broker::Decision& decision) {
  if (gathered_.empty()) return;
  const auto commits = std::views::values(gathered_);
  decision.journal.Record(broker::OffsetsCommitted{{commits.begin(), commits.end()}});
  gathered_.clear();
}

Status Offsets::Flush() {
  return ledger_.Decide([this](const broker::Decision& decision) {
    Flush(decision);
    return Status();
  });
}

void Offsets::Tick() {
  const MonoTime now = ledger_.clock().Mono();
  if (now - flushed_at_ >= kFlushPeriod && Flush()) flushed_at_ = now;
}

}  // namespace settle::node
