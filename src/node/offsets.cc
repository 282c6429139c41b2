#include "node/offsets.h"

#include "node/lookups.h"

namespace settle::node {
namespace {

Status CheckWithin(const broker::Queue& queue, QueueOffset offset) {
  if (offset >= 0 && offset <= queue.end) return {};
  return Fail(Code::kInvalid, "offset {} is outside the queue, which ends at {}", offset,
              queue.end);
}

}  // namespace

Status Offsets::Commit(const broker::Group& group, QueueId queue, QueueOffset offset,
                       bool rewinds) {
  SETTLE_TRY(CheckWithin(ledger_.state().QueueAt(queue), offset));
  const std::optional<QueueOffset> before = Find(group, queue);
  const std::optional<QueueOffset> imposed = Imposed(group, queue);
  if (imposed && (offset != imposed || !announced_.contains({group.id, queue}))) {
    return Fail(Code::kConflict, "the group's offset has been reset to {}", *imposed);
  }
  if (!imposed && before == offset) return {};

  constexpr size_t kMostGathered = 10'000;
  if (gathered_.size() >= kMostGathered) SETTLE_TRY(Flush());
  broker::OffsetCommit& commit = gathered_[{group.id, queue}];
  commit = {group.id, queue, offset, commit.rewound || (rewinds && offset < before)};
  if (imposed) announced_.erase({group.id, queue});
  return {};
}

std::optional<QueueOffset> Offsets::Find(const broker::Group& group, QueueId queue) const {
  if (const auto* commit = FindIn(gathered_, std::pair(group.id, queue))) return commit->offset;
  if (const auto* progress = FindIn(group.progress, queue)) return progress->offset;
  return std::nullopt;
}

Status Offsets::Impose(const broker::Decision& decision, const broker::Group& group,
                       const std::map<QueueId, QueueOffset>& offsets) {
  Flush(decision);
  broker::OffsetsCommitted moved;
  for (const auto& [queue, offset] : offsets) {
    SETTLE_TRY(CheckWithin(decision.state.QueueAt(queue), offset));
    announced_.erase({group.id, queue});
    moved.commits.push_back({group.id, queue, offset, /*rewound=*/true, /*imposed=*/true});
  }
  decision.journal.Record(moved);
  return {};
}

std::optional<QueueOffset> Offsets::Imposed(const broker::Group& group, QueueId queue) const {
  const broker::Progress* progress = FindIn(group.progress, queue);
  if (progress == nullptr || !progress->imposed || gathered_.contains({group.id, queue})) return {};
  return std::max(progress->offset, ledger_.state().QueueAt(queue).begin);
}

bool Offsets::Announce(const broker::Group& group, QueueId queue) {
  return Imposed(group, queue) && !announced_.emplace(group.id, queue).second;
}

void Offsets::Flush(const broker::Decision& decision) {
  broker::OffsetsCommitted committed;
  for (const broker::OffsetCommit& commit : std::views::values(gathered_)) {
    if (FindAgain(decision.state, commit.group, commit.queue)) committed.commits.push_back(commit);
  }
  gathered_.clear();
  if (!committed.commits.empty()) decision.journal.Record(committed);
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
