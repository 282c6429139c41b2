#include "store/queue_index.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "base/archive.h"
#include "base/check.h"

namespace settle::store {
namespace {

constexpr size_t kEntriesPerRow = 128;

// A row is keyed by its last offset, so that seeking forward finds the row that holds an offset.
std::string QueueRowKey(QueueId queue, QueueOffset last) {
  std::string key = "q";
  AppendBig(key, Raw(queue.topic));
  AppendBig(key, queue.number);
  AppendBig(key, last);
  return key;
}

QueueOffset LastOffsetOf(std::string_view key) {
  return LoadBig<QueueOffset>(&key[key.size() - sizeof(QueueOffset)]);
}

std::string Pack(std::span<const IndexEntry> entries) {
  std::string row;
  IndexEntry previous;
  for (const IndexEntry& entry : entries) {
    archive::PutVarint(row, entry.position - previous.position);
    archive::PutVarint(row, (entry.stored_at - previous.stored_at).count());
    archive::PutVarint(row, entry.size);
    AppendBig(row, entry.tag_hash);
    previous = entry;
  }
  return row;
}

void Unpack(std::string_view row, std::vector<IndexEntry>& entries) {
  entries.resize(kEntriesPerRow);
  ByteReader in(row);
  Position position{};
  WallTime stored_at;
  size_t count = 0;
  for (; count < kEntriesPerRow && !in.rest().empty(); ++count) {
    IndexEntry& entry = entries[count];
    entry.position = position = position + archive::GetVarint(in);
    entry.stored_at = stored_at += Duration(archive::GetVarint(in));
    entry.size = static_cast<uint32_t>(archive::GetVarint(in));
    entry.tag_hash = in.Int<uint32_t>();
  }
  entries.resize(count);
}

}  // namespace

tl::unexpected<Error> NeedsRebuild(std::string_view why) {
  return Fail(Code::kCorrupt, "{}; stop Settle and delete its 'index' directory to have it rebuilt",
              why);
}

void RecentIndex::Add(QueueId queue, QueueOffset offset, const IndexEntry& entry) {
  IndexRun& run = growing_[queue];
  if (run.first + std::ssize(run.entries) != offset) run = {.first = offset};
  run.entries.push_back(entry);
  ++added_;
}

std::array<const IndexRun*, 2> RecentIndex::RunsOf(QueueId queue) const {
  return {frozen_ ? FindIn(*frozen_, queue) : nullptr, FindIn(growing_, queue)};
}

std::span<const IndexEntry> RecentIndex::From(QueueId queue, QueueOffset offset) const {
  for (const IndexRun* run : RunsOf(queue)) {
    if (run != nullptr && !run->From(offset).empty()) return run->From(offset);
  }
  return {};
}

IndexRun RecentIndex::Copy(QueueId queue, QueueOffset begin, QueueOffset end) const {
  IndexRun copy{.first = end};
  for (const IndexRun* run : RunsOf(queue)) {
    if (run == nullptr) continue;
    const QueueOffset from = std::max(begin, run->first);
    const auto entries = run->From(from) | std::views::take(std::max<int64_t>(end - from, 0));
    if (!entries.empty() && copy.entries.empty()) copy.first = from;
    copy.entries.insert(copy.entries.end(), entries.begin(), entries.end());
  }
  return copy;
}

int64_t RecentIndex::CountFrom(QueueId queue, Position position) const {
  int64_t count = 0;
  for (const IndexRun* run : RunsOf(queue)) {
    if (run == nullptr || run->entries.back().position < position) continue;
    count += run->entries.end() -
             std::ranges::lower_bound(run->entries, position, {}, &IndexEntry::position);
  }
  return count;
}

std::shared_ptr<const IndexRuns> RecentIndex::Freeze() {
  SETTLE_CHECK(frozen_ == nullptr);
  frozen_ = std::make_shared<IndexRuns>(std::exchange(growing_, {}));
  added_ = 0;
  return frozen_;
}

void SavedIndex::AddRows(const IndexRuns& runs, RowChanges& rows) {
  for (const auto& [queue, run] : runs) {
    for (size_t done = 0; done < run.entries.size();) {
      const size_t count = std::min(kEntriesPerRow, run.entries.size() - done);
      const std::span<const IndexEntry> entries(&run.entries[done], count);
      done += count;
      rows.emplace(QueueRowKey(queue, run.first + static_cast<int64_t>(done) - 1), Pack(entries));
    }
  }
}

Status SavedIndex::Scan(QueueId queue, QueueOffset offset, const Visit& visit,
                        Patience patience) const {
  QueueOffset next = offset;
  std::vector<IndexEntry> entries;
  Status status = database_.Scan(
      QueueRowKey(queue, offset), QueueRowKey(queue, std::numeric_limits<QueueOffset>::max()),
      [&](std::string_view key, std::string_view row) {
        Unpack(row, entries);
        const int64_t wanted = LastOffsetOf(key) + 1 - next;
        if (wanted > std::ssize(entries)) return false;
        return visit(std::exchange(next, next + wanted), std::span(entries).last(wanted));
      },
      patience);
  if (!status && status.error().code == Code::kCorrupt) return NeedsRebuild(status.error().message);
  if (status && next == offset)
    return NeedsRebuild(fmt::format("offset {} is not indexed", offset));
  return status;
}

Result<IndexEntry> SavedIndex::At(QueueId queue, QueueOffset offset) const {
  IndexEntry found;
  SETTLE_TRY(Scan(queue, offset, [&found](QueueOffset, std::span<const IndexEntry> entries) {
    found = entries.front();
    return false;
  }));
  return found;
}

Status SavedIndex::AddRemovals(const QueueRange& range, RowChanges& rows) const {
  return AddRangeRemovals(database_, QueueRowKey(range.queue, range.begin),
                          QueueRowKey(range.queue, range.end), rows);
}

}  // namespace settle::store
