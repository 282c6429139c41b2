#include "outbox/courier.h"

namespace settle::outbox {
namespace {

// A constraint or a trigger may refuse one row, and that must not stop the others.
Status ApplyOrNoteRefusals(Table& table, std::span<broker::QueuedWriteBack> queued) {
  std::vector<broker::WriteBack> write_backs;
  for (const broker::QueuedWriteBack& each : queued) write_backs.push_back(each.write_back);
  Status applied = table.Apply(write_backs);
  if (applied ||
      (applied.error().code != sql::kRefused && applied.error().code != sql::kDuplicate)) {
    return applied;
  }
  SETTLE_TRY(table.CheckWritable());
  if (queued.size() == 1) {
    queued[0].refusal = applied.error().message;
    queued[0].label = table.LabelOf(queued[0].write_back.row);
    return {};
  }
  SETTLE_TRY(ApplyOrNoteRefusals(table, queued.first(queued.size() / 2)));
  return ApplyOrNoteRefusals(table, queued.subspan(queued.size() / 2));
}

}  // namespace

Status Courier::Launch(Batch batch) {
  just_held_up_.clear();
  SETTLE_TRY(Land());
  std::vector<broker::SourceRow>& messages = batch.messages;
  for (size_t i = 0; i < batch.rows.size(); ++i) {
    if (just_held_up_.contains(batch.rows[i].ordering_key)) continue;
    if (!marks_) ids_.push_back(messages[i].id);
    if (rows_.size() < i) messages[rows_.size()] = std::move(messages[i]);
    rows_.push_back(batch.rows[i]);
    known_.Given(batch.rows[i]);
  }
  messages.resize(rows_.size());
  if (messages.empty()) return {};
  oldest_ = rows_.front().since;
  fates_ = node_.Relay(std::move(messages));
  return {};
}

Status Courier::Land() {
  if (!fates_) return {};
  const NodeLink::Fates fates = std::exchange(fates_, {})->Await();
  for (size_t i = 0; i < rows_.size(); ++i) {
    using enum broker::RowFate;
    const broker::RowFate fate = fates ? (*fates)[i] : kHeldUp;
    if (fate == kHeldUp) {
      known_.Forget(rows_[i]);
    } else if (fate == kParked) {
      known_.Parked(rows_[i]);
      if (rows_[i].ordering_key != 0) just_held_up_.insert(rows_[i].ordering_key);
    } else if (!marks_) {
      undeleted_.push_back({broker::WriteBack::Kind::kSent, std::move(ids_[i])});
    }
    if (fate == kSent) ++sent_count_;
  }
  rows_.clear();
  ids_.clear();
  SETTLE_TRY(fates);
  oldest_.reset();
  return {};
}

Status Courier::DeleteSent(bool at_once) {
  constexpr size_t kMany = 512;
  constexpr Duration kWhile = 100ms;
  const MonoTime now = SystemClock().Mono();
  if (undeleted_.empty()) return {};
  if (!at_once && undeleted_.size() < kMany && now - deleted_at_ < kWhile) return {};
  // If it fails they are presented again, which keeps their keys alive.
  const Status deleted = table_.Apply(undeleted_);
  for (const broker::WriteBack& each : undeleted_) known_.Forget(each.row);
  undeleted_.clear();
  deleted_at_ = now;
  return deleted;
}

Result<bool> Courier::ApplyWriteBacks() {
  using enum broker::WriteBack::Kind;
  constexpr int kMostLists = 8;  // So that a steady flow of them cannot starve new rows.
  bool unparked = false;
  for (int lists = 0; lists < kMostLists; ++lists) {
    SETTLE_ASSIGN(NodeLink::WriteBacks queued, node_.ListWriteBacks());
    if (queued.empty()) break;
    SETTLE_TRY(ApplyOrNoteRefusals(table_, queued));
    SETTLE_TRY(node_.Confirm(queued));
    for (const broker::QueuedWriteBack& each : queued) {
      const broker::WriteBack::Kind kind = each.write_back.kind;
      if (kind != kFailed && each.refusal.empty()) known_.Forget(each.write_back.row);
      unparked |= kind == kRetry || kind == kRemove;
    }
    if (queued.size() < node::Sources::kMostWriteBacks) break;
  }
  return unparked;
}

}  // namespace settle::outbox
