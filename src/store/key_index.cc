#include "store/key_index.h"

#include <xxhash.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/bytes.h"
#include "base/check.h"

// A row's key is 'h', the era, the bucket, and the run's first position, inverted so that newer
// runs come first. Its value is the run's first and last times, then the entries. An entry is the
// top of the hash, over the message's distance from the start of the era.

namespace settle::store {
namespace {

constexpr int kEraBits = 28;
constexpr uint64_t kWithinEra = (uint64_t{1} << kEraBits) - 1;
constexpr size_t kTimesBytes = 2 * sizeof(int64_t);

uint64_t EraOf(Position position) { return Raw(position) >> kEraBits; }
size_t BucketOf(KeyHash hash) { return Raw(hash) % KeyRun::kBuckets; }
bool MayBe(KeyHash hash, uint64_t entry) { return (entry ^ Raw(hash)) <= kWithinEra; }

Position PositionOf(uint64_t era, uint64_t entry) {
  return Position{era << kEraBits | (entry & kWithinEra)};
}

std::string BucketPrefix(uint64_t era, size_t bucket) {
  std::string key = "h";
  AppendBig(key, era);
  AppendBig(key, static_cast<uint16_t>(bucket));
  return key;
}

auto EntriesOf(std::string_view row) {
  return std::views::iota(kTimesBytes / sizeof(uint64_t), row.size() / sizeof(uint64_t)) |
         std::views::transform(
             [row](size_t index) { return LoadBig<uint64_t>(&row[index * sizeof(uint64_t)]); });
}

}  // namespace

KeyHash HashKey(TopicId topic, KeyKind kind, std::string_view key) {
  return KeyHash{
      XXH3_64bits_withSeed(key.data(), key.size(), uint64_t{Raw(topic)} << 8 | Raw(kind))};
}

void RecentKeys::Add(KeyHash hash, Position position, WallTime stored_at) {
  if (growing_.empty() || EraOf(growing_.back().first) != EraOf(position)) [[unlikely]] {
    growing_.push_back({.first = position, .stored = {.first = stored_at}});
  }
  KeyRun& run = growing_.back();
  run.stored.last = stored_at;
  std::vector<uint64_t>& bucket = run.buckets[BucketOf(hash)];
  // All the buckets fill together, so doubling would double the whole.
  if (bucket.size() == bucket.capacity()) bucket.reserve(bucket.size() * 5 / 4 + 16);
  bucket.push_back((Raw(hash) & ~kWithinEra) | (Raw(position) & kWithinEra));
  ++added_;
}

std::vector<Position> RecentKeys::Find(KeyHash hash, TimeRange stored) const {
  std::vector<Position> found;
  for (const KeyRuns* runs : {frozen_.get(), &growing_}) {
    if (runs == nullptr) continue;
    for (const KeyRun& run : *runs) {
      if (!run.stored.Overlaps(stored)) continue;
      for (const uint64_t entry : run.buckets[BucketOf(hash)]) {
        if (MayBe(hash, entry)) found.push_back(PositionOf(EraOf(run.first), entry));
      }
    }
  }
  std::ranges::reverse(found);
  return found;
}

std::shared_ptr<const KeyRuns> RecentKeys::Freeze() {
  SETTLE_CHECK(frozen_ == nullptr);
  added_ = 0;
  return frozen_ = std::make_shared<KeyRuns>(std::exchange(growing_, {}));
}

void SavedKeys::AddRows(const KeyRuns& runs, RowChanges& rows) {
  for (const KeyRun& run : runs) {
    for (size_t bucket = 0; bucket < KeyRun::kBuckets; ++bucket) {
      const std::vector<uint64_t>& entries = run.buckets[bucket];
      if (entries.empty()) continue;
      std::string row(kTimesBytes + entries.size() * sizeof(uint64_t), '\0');
      ByteWriter out(row.data());
      out.Int(ToMillis(run.stored.first));
      out.Int(ToMillis(run.stored.last));
      for (const uint64_t entry : entries) out.Int(entry);
      std::string key = BucketPrefix(EraOf(run.first), bucket);
      AppendBig(key, ~Raw(run.first));
      rows.emplace(std::move(key), std::move(row));
    }
  }
}

Status SavedKeys::Find(KeyHash hash, TimeRange stored, Position from, Position to,
                       const std::function<bool(Position)>& visit) const {
  bool more = true;
  for (uint64_t era = EraOf(to) + 1; more && era-- > EraOf(from);) {
    const auto visit_row = [&](std::string_view /*key*/, std::string_view row) {
      ByteReader in(row);
      const TimeRange run{FromMillis(in.Int<int64_t>()), FromMillis(in.Int<int64_t>())};
      if (!run.Overlaps(stored)) return more = run.last >= stored.first;
      return more = std::ranges::all_of(EntriesOf(row) | std::views::reverse, [&](uint64_t entry) {
               return !MayBe(hash, entry) || visit(PositionOf(era, entry));
             });
    };
    SETTLE_TRY(database_.Scan(BucketPrefix(era, BucketOf(hash)),
                              BucketPrefix(era, BucketOf(hash) + 1), visit_row));
  }
  return {};
}

Status SavedKeys::Prune(Position from, Position to, std::span<const Position> survivors) const {
  const auto prune = [&](std::string_view key, std::string_view row, RowChanges& changes) {
    const auto era = LoadBig<uint64_t>(&key[1]);
    std::string pruned(row.substr(0, kTimesBytes));
    for (const uint64_t entry : EntriesOf(row)) {
      const Position at = PositionOf(era, entry);
      if (at < from || at >= to || std::ranges::binary_search(survivors, at)) {
        AppendBig(pruned, entry);
      }
    }
    if (pruned.size() == kTimesBytes) {
      changes.emplace(key, std::nullopt);
    } else if (pruned.size() < row.size()) {
      changes.emplace(key, std::move(pruned));
    }
  };
  const std::string first = BucketPrefix(EraOf(from), 0);
  const std::string after = BucketPrefix(EraOf(to), KeyRun::kBuckets);
  SETTLE_TRY(EditRows(database_, first, after, prune));
  // Nothing else is ever written to a past era, so nothing else would make the database tidy it.
  return database_.Compact(first, after);
}

}  // namespace settle::store
