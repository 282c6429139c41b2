#include "store/saved_keys.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/archive.h"
#include "base/checksum.h"
#include "base/units.h"
#include "store/extent.h"
#include "store/queue_index.h"

// A file is named for its run's first position. It has, for each bucket, the offset of its entries
// and their checksum; then the offset of its own end; then the entries.

namespace settle::store {
namespace {

constexpr size_t kSlotBytes = 2 * sizeof(uint32_t);
constexpr size_t kMostOpenKeyFiles = 32;
constexpr const char* kUnfinishedKeys = "index/keys/unfinished";

std::string KeyFilePath(const KeyRun& run) {
  return fmt::format("{}/{}", SavedKeys::kDirectory, PositionName(run.first));
}

std::string KeyRunRowKey(const KeyRun& run) {
  std::string key = "k";
  AppendBig(key, Raw(run.first));
  return key;
}

size_t SlotsSize(const KeyRun& run) { return run.buckets * kSlotBytes + sizeof(uint32_t); }

uint32_t BucketChecksum(const KeyRun& run, size_t bucket, std::string_view entries) {
  return Crc32c(entries, static_cast<uint32_t>(Raw(run.first) + bucket + 1));
}

auto EntriesIn(std::string_view bytes) {
  return std::views::iota(size_t{0}, bytes.size() / sizeof(KeyRun::Entry)) |
         std::views::transform([bytes](size_t index) {
           return LoadBig<KeyRun::Entry>(&bytes[index * sizeof(KeyRun::Entry)]);
         });
}

}  // namespace

struct SavedKeys::OpenFile {
  KeyRun run;
  std::shared_ptr<File> file;
  std::string slots;

  Status ReadBucket(size_t bucket, Patience patience, std::string& entries) const {
    ByteReader in(std::string_view(slots).substr(bucket * kSlotBytes));
    const auto offset = in.Int<uint32_t>();
    const auto checksum = in.Int<uint32_t>();
    constexpr size_t kMoreThanAnyRunHas = 64 * kMiB;
    entries.resize(std::min<size_t>(in.Int<uint32_t>() - offset, kMoreThanAnyRunHas));
    SETTLE_TRY(file->Read(offset, entries, patience));
    if (checksum == BucketChecksum(run, bucket, entries)) return {};
    return NeedsRebuild(fmt::format("{} is damaged", KeyFilePath(run)));
  }
};

Status SavedKeys::Load() {
  SETTLE_TRY(disk_.MakeDirectory(kDirectory));
  SETTLE_TRY(disk_.SyncDirectory("index"));
  SETTLE_ASSIGN(const auto names, disk_.List(kDirectory));
  std::set<std::string> unlisted(names.begin(), names.end());
  bool intact = true;
  SETTLE_TRY(database_.Scan("k", "l", [&](std::string_view /*key*/, std::string_view row) {
    const std::optional<KeyRun> run = Decode<KeyRun>(row);
    intact = run && unlisted.erase(PositionName(run->first)) == 1;
    if (intact) runs_[run->last] = *run;
    return intact;
  }));
  if (!intact) return Fail(Code::kCorrupt, "a file is missing from {}", disk_.FullPath(kDirectory));
  for (const std::string& name : unlisted) {
    SETTLE_TRY(disk_.Remove(fmt::format("{}/{}", kDirectory, name)));
  }
  return {};
}

Status SavedKeys::Save(const KeyRuns& runs, RowChanges& rows) {
  for (const LoadedKeyRun& run : runs) {
    SETTLE_TRY(Write(run));
    rows.emplace(KeyRunRowKey(run), Encode<KeyRun>(run));
  }
  return {};
}

Status SavedKeys::Find(const KeyScope& scope, Patience patience,
                       const std::function<bool(Position)>& visit) {
  const std::vector<KeyRun> runs = RunsIn(scope);
  constexpr size_t kMostRunsAtOnce = 16;
  if (patience == Patience::kCachedOnly && runs.size() > kMostRunsAtOnce) return NotCached();
  std::string bucket;
  for (const KeyRun& run : runs | std::views::reverse) {
    SETTLE_ASSIGN(const auto file, Open(run, patience));
    if (!file) continue;
    SETTLE_TRY(file->ReadBucket(run.BucketOf(scope.hash), patience, bucket));
    for (const KeyRun::Entry entry : EntriesIn(bucket) | std::views::reverse) {
      if (KeyRun::MayBe(entry, scope) && !visit(run.PositionOf(entry))) return {};
    }
  }
  return {};
}

Status SavedKeys::Prune(Position from, Position to, std::span<const Position> survivors) {
  std::string bytes;
  for (const KeyRun& run : RunsIn({.first = from, .last = Position{Raw(to) - 1}})) {
    LoadedKeyRun left{run};
    size_t count = 0;
    if (run.first < from || run.last >= to || !survivors.empty()) {
      SETTLE_ASSIGN(const auto file, Open(run, Patience::kBlock));
      left.entries.resize(run.buckets);
      for (size_t bucket = 0; bucket < run.buckets; ++bucket) {
        SETTLE_TRY(file->ReadBucket(bucket, Patience::kBlock, bytes));
        std::ranges::copy_if(
            EntriesIn(bytes), std::back_inserter(left.entries[bucket]), [&](KeyRun::Entry entry) {
              const Position at = run.PositionOf(entry);
              return at < from || at >= to || std::ranges::binary_search(survivors, at);
            });
        count += left.entries[bucket].size();
      }
    }
    SETTLE_TRY(count > 0 ? Write(left) : Remove(run));
  }
  return {};
}

std::vector<KeyRun> SavedKeys::RunsIn(const KeyScope& scope) {
  const std::lock_guard lock(mutex_);
  std::vector<KeyRun> runs;
  for (auto run = runs_.lower_bound(scope.first);
       run != runs_.end() && run->second.first <= scope.last; ++run) {
    if (run->second.Overlaps(scope)) runs.push_back(run->second);
  }
  return runs;
}

Result<std::shared_ptr<const SavedKeys::OpenFile>> SavedKeys::Open(const KeyRun& run,
                                                                   Patience patience) {
  {
    const std::lock_guard lock(mutex_);
    for (const std::shared_ptr<const OpenFile>& open : open_) {
      if (open->run.first == run.first) return open;
    }
  }
  if (patience == Patience::kCachedOnly) return NotCached();

  const std::lock_guard unchanging(changing_);
  if (!runs_.contains(run.last)) return nullptr;
  OpenFile opened{run, nullptr, std::string(SlotsSize(run), '\0')};
  SETTLE_ASSIGN(opened.file, disk_.Open(KeyFilePath(run), {}));
  SETTLE_TRY(opened.file->Read(0, opened.slots));
  const std::lock_guard lock(mutex_);
  if (open_.size() == kMostOpenKeyFiles) open_.pop_back();
  return open_.emplace_front(std::make_shared<OpenFile>(std::move(opened)));
}

Status SavedKeys::Write(const LoadedKeyRun& run) {
  size_t size = SlotsSize(run);
  std::string slots;
  std::string unwritten;
  const std::lock_guard changing(changing_);
  SETTLE_ASSIGN(const auto file, disk_.Open(kUnfinishedKeys, {.create = true}));
  for (size_t bucket = 0; bucket < run.buckets; ++bucket) {
    const size_t start = unwritten.size();
    unwritten.resize(start + run.entries[bucket].size() * sizeof(KeyRun::Entry));
    ByteWriter out(&unwritten[start]);
    for (const KeyRun::Entry entry : run.entries[bucket]) out.Int(entry);
    AppendBig(slots, static_cast<uint32_t>(size + start));
    AppendBig(slots, BucketChecksum(run, bucket, std::string_view(unwritten).substr(start)));
    if (unwritten.size() < 256 * kKiB && bucket + 1 < run.buckets) continue;
    SETTLE_TRY(file->Write(size, unwritten));
    size += unwritten.size();
    unwritten.clear();
  }
  AppendBig(slots, static_cast<uint32_t>(size));
  SETTLE_TRY(file->Write(0, slots));
  SETTLE_TRY(file->Sync());
  SETTLE_TRY(disk_.Rename(kUnfinishedKeys, KeyFilePath(run)));
  SETTLE_TRY(disk_.SyncDirectory(kDirectory));

  const std::lock_guard lock(mutex_);
  runs_[run.last] = static_cast<const KeyRun&>(run);
  Close(run);
  return {};
}

Status SavedKeys::Remove(const KeyRun& run) {
  const std::lock_guard changing(changing_);
  SETTLE_TRY(database_.Write({{KeyRunRowKey(run), std::nullopt}}));
  {
    const std::lock_guard lock(mutex_);
    runs_.erase(run.last);
    Close(run);
  }
  return disk_.Remove(KeyFilePath(run));
}

void SavedKeys::Close(const KeyRun& run) {
  std::erase_if(open_, [&run](const auto& open) { return open->run.first == run.first; });
}

}  // namespace settle::store
