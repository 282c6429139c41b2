#include "outbox/poller.h"

#include <algorithm>

#include "wire/properties.h"

namespace settle::outbox {
namespace {

broker::SourceRow MessageOf(const Table& table, sql::Row row, std::string id) {
  broker::SourceRow message{.id = std::move(id)};
  message.label.append("id ").append(row[kIdCell].text);
  if (row[kIdCell].kind == sql::Kind::kBytes) message.label = "id " + Quoted(row[kIdCell].text);
  message.properties.reserve(64);
  const Status composed =
      AddColumn(message.properties, wire::property::kOrderingKey, row[kOrderingKeyCell])
          .and_then([&] { return table.Compose(row, message); });
  if (!composed) message.fault = composed.error().message;
  if (std::ranges::any_of(row, [](auto& cell) { return cell.text.size() >= Reader::kWidest; })) {
    message.fault = "it holds over 8 MiB, and a body may be 4 MiB at most";
  }
  if (!message.fault.empty()) message.body = {};
  return message;
}

}  // namespace

Result<Duration> Poller::Poll() {
  has_more_ = false;
  const Status found = Find();
  const Status landed = courier_.Land();
  const Status outcome = (found ? landed : found).and_then([this] { return Tidy(); });
  must_sweep_ |= !outcome;
  SETTLE_TRY(outcome);
  return has_more_ || must_sweep_ ? 0ms : pace_.Pause(Stopwatch::now());
}

Status Poller::Finish() { return marks_ ? ApplyWriteBacks() : courier_.DeleteSent(true); }

std::optional<WallTime> Poller::oldest() const {
  if (!known_.oldest() || !courier_.oldest()) return std::max(known_.oldest(), courier_.oldest());
  return std::min(known_.oldest(), courier_.oldest());
}

Status Poller::Find() {
  return must_sweep_ || pace_.IsSweepDue(Stopwatch::now()) ? Sweep() : Glance();
}

// One page is one snapshot, and so in order. Further pages are newer than the first, and might show
// a row without the one before it, which the first was too early for. So they stop at the row that
// was last before they began: what precedes that one, of its ordering key, had committed by then.
Status Poller::Sweep() {
  must_sweep_ = false;
  waste_ = {};
  Range range;
  bool whole = false;
  // Asking for the last row first costs a busy table a round trip, and saves an empty one a select.
  if (!marks_ && pace_.IsBusy(Stopwatch::now())) {
    known_.BeginSweep();
    SETTLE_ASSIGN(whole, Pass(range));
  }
  if (!whole) {
    SETTLE_TRY(courier_.Land());
    known_.BeginSweep();
    range = {};
    const Instant start = Stopwatch::now();
    if (marks_) oddity_ = table_.reader().CheckForNulls();
    SETTLE_ASSIGN(range.through, table_.reader().Last());
    waste_ += Stopwatch::now() - start;
    SETTLE_ASSIGN(whole, range.through ? Pass(range) : true);
    range.after = range.through;
  }
  SETTLE_TRY(courier_.Land());
  must_sweep_ |= !whole;
  if (!whole) return {};
  if (range.after) end_ = range.after;
  known_.EndSweep();
  pace_.Swept(Stopwatch::now(), waste_);
  return {};
}

// A row with an ordering key may follow one that committed late, so those are left to a pass over
// just their keys.
Status Poller::Glance() {
  constexpr size_t kMostKeys = 256;
  Range range{.after = end_};
  Batch batch;
  std::vector<Datum> keys;
  SETTLE_ASSIGN(has_more_, ReadPage(range, batch, &keys));
  SETTLE_TRY(Dispatch(std::move(batch)));
  end_ = range.after;
  if (keys.empty()) return {};

  std::ranges::sort(keys, {}, &Datum::text);
  keys.erase(std::ranges::unique(keys, {}, &Datum::text).begin(), keys.end());
  const auto may_be_cut = [](const Datum& key) { return key.text.size() >= Reader::kNarrowest; };
  must_sweep_ |= keys.size() > kMostKeys || std::ranges::any_of(keys, may_be_cut);
  if (must_sweep_) return {};
  Range keyed{.through = end_, .ordering_keys = std::move(keys)};
  SETTLE_TRY(Pass(keyed));
  return {};
}

Result<bool> Poller::Pass(Range& range) {
  for (size_t expected = 0;;) {
    Batch batch;
    batch.messages.reserve(expected);
    SETTLE_ASSIGN(const bool more, ReadPage(range, batch));
    expected = batch.messages.size();
    SETTLE_TRY(Dispatch(std::move(batch)));
    if (!more) return true;
    if (!range.through || !between_pages_()) return false;
  }
}

Result<bool> Poller::ReadPage(Range& range, Batch& batch, std::vector<Datum>* keys_instead) {
  const Instant start = Stopwatch::now();
  const WallTime now = SystemClock().Wall();
  size_t passed_over = 0;
  const auto visit = [&](sql::Row row, bool cut) {
    std::optional<std::string> id = table_.IdOf(row, cut);
    if (!id) return false;
    const KnownRows::Row known(*id, row[kOrderingKeyCell].text,
                               table_.CreatedAt(row).value_or(now));
    if (!known_.IsNew(known)) {
      ++passed_over;
    } else if (keys_instead != nullptr && known.ordering_key != 0) {
      keys_instead->emplace_back().Assign(row[kOrderingKeyCell]);
    } else if (cut) {
      return false;
    } else {
      batch.rows.push_back(known);
      batch.messages.push_back(MessageOf(table_, row, std::move(*id)));
    }
    return true;
  };
  Result<bool> more = table_.reader().Read(range, visit);
  const Instant end = Stopwatch::now();
  waste_ += (end - start) * (passed_over + 1) / (passed_over + 1 + batch.rows.size());
  if (!batch.rows.empty()) pace_.FoundRows(end);
  return more;
}

// While the node has one batch, the database deletes the one before and reads the one after.
Status Poller::Dispatch(Batch batch) {
  const bool is_large = batch.rows.size() >= node::Sources::kMostWriteBacks;
  SETTLE_TRY(courier_.Launch(std::move(batch)));
  if (!marks_) return is_large ? courier_.DeleteSent(false) : Status();
  SETTLE_TRY(courier_.Land());
  return is_large ? ApplyWriteBacks() : Status();
}

Status Poller::Tidy() {
  const Instant now = Stopwatch::now();
  SETTLE_TRY(courier_.DeleteSent(false));
  if (now - asked_at_ >= (marks_ && known_.size() > 0 ? 20ms : 500ms))
    SETTLE_TRY(ApplyWriteBacks());
  if (now - settled_at_ < 1s || must_sweep_ || courier_.HasUndeleted()) return {};
  settled_at_ = now;
  node_.Settle();
  return {};
}

Status Poller::ApplyWriteBacks() {
  SETTLE_ASSIGN(const bool unparked, courier_.ApplyWriteBacks());
  asked_at_ = Stopwatch::now();
  must_sweep_ |= unparked;
  return {};
}

}  // namespace settle::outbox
