#include "store/segments.h"

#include "base/text.h"

namespace settle::store {
namespace {

constexpr std::string_view kSuffix = ".log";
constexpr size_t kMostOpenFiles = 64;
constexpr std::string_view kCure = "restore it from a copy; Settle never skips or cuts synced data";

std::string PathOf(Position base) {
  return fmt::format("{}/{}{}", Segments::kDirectory, PositionName(base), kSuffix);
}

}  // namespace

std::string PositionName(Position position) { return fmt::format("{:020}", Raw(position)); }

std::optional<Position> ParsePositionName(std::string_view name, std::string_view suffix) {
  if (!name.ends_with(suffix)) return {};
  name.remove_suffix(suffix.size());
  const Position position{ParseNumber<uint64_t>(name).value_or(0)};
  if (PositionName(position) != name) return {};
  return position;
}

Status Segments::Load(Position synced) {
  SETTLE_ASSIGN(const auto names, disk_.List(kDirectory));
  Position covered{};
  for (const std::string& name : names) {
    const std::optional<Position> base = ParsePositionName(name, kSuffix);
    if (!base) continue;
    if (covered < std::min(*base, synced)) break;
    SETTLE_ASSIGN(const auto file, disk_.Open(PathOf(*base), {}));
    SETTLE_ASSIGN(const uint64_t size, file->Size());
    covered = *base + size;
    const std::lock_guard lock(mutex_);
    bases_.insert(*base);
  }
  if (covered < synced || !bases_.contains(Position{})) {
    return Fail(Missing(covered < synced ? covered : Position{}));
  }
  return {};
}

Result<Segments::Segment> Segments::Create(Position base) {
  SETTLE_ASSIGN(auto file, disk_.Open(PathOf(base), {.create = true, .direct = true}));
  SETTLE_TRY(file->Sync());
  SETTLE_TRY(disk_.SyncDirectory(kDirectory));
  const std::lock_guard lock(mutex_);
  bases_.insert(base);
  return Segment{base, std::move(file)};
}

Status Segments::RemoveAfter(Position position) {
  while (const std::optional<Position> base = BaseAfter(position)) {
    SETTLE_TRY(disk_.Remove(PathOf(*base)));
    const std::lock_guard lock(mutex_);
    bases_.erase(*base);
    open_.clear();
  }
  return disk_.SyncDirectory(kDirectory);
}

Result<Segments::Segment> Segments::Open(Position position, bool direct) {
  const Position base = BaseOf(position);
  {
    const std::lock_guard lock(mutex_);
    for (const OpenSegment& open : open_) {
      if (open.segment.base == base && open.direct == direct) return open.segment;
    }
  }
  SETTLE_ASSIGN(const auto file, disk_.Open(PathOf(base), {.direct = direct}));
  const std::lock_guard lock(mutex_);
  if (open_.size() == kMostOpenFiles) open_.pop_back();
  return open_.emplace_front(OpenSegment{{base, file}, direct}).segment;
}

Position Segments::BaseOf(Position position) const {
  const std::lock_guard lock(mutex_);
  return *std::prev(bases_.upper_bound(position));
}

std::optional<Position> Segments::BaseAfter(Position position) const {
  const std::lock_guard lock(mutex_);
  const auto after = bases_.upper_bound(position);
  if (after == bases_.end()) return {};
  return *after;
}

Error Segments::Damage(Position position) const {
  const Position base = BaseOf(position);
  return {Code::kCorrupt,
          fmt::format("{} is damaged at byte {} (position {}): {}", disk_.FullPath(PathOf(base)),
                      position - base, Raw(position), kCure)};
}

Error Segments::Missing(Position base) const {
  return {Code::kCorrupt,
          fmt::format("{} is missing, or the file before it is cut short (position {}): {}",
                      disk_.FullPath(PathOf(base)), Raw(base), kCure)};
}

}  // namespace settle::store
