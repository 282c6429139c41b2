#include "offline/patching.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "base/archive.h"
#include "base/checksum.h"
#include "offline/salvage.h"
#include "store/kept_file.h"
#include "store/log_recovery.h"
#include "store/sealed_file.h"

namespace settle::offline {
namespace {

using store::Extent;
using store::Segments;

class Patcher {
 public:
  Patcher(Disk& disk, const Inspection& found)
      : disk_(disk),
        found_(found),
        format_(found.checkpoint.log_id),
        checkpoint_(found.checkpoint) {}

  Status Run() {
    SETTLE_TRY(disk_.MakeDirectory(kDamagedDirectory));
    // Each of these would vouch for what is about to be cut, or lead a replay over what is patched.
    SETTLE_TRY(disk_.Remove("index"));
    SETTLE_TRY(disk_.SyncDirectory(""));
    if (found_.broken_at) SETTLE_TRY(RescueBeyond(found_.broken_at->position));
    SETTLE_ASSIGN(const auto checkpoints, store::ListCheckpoints(disk_));
    for (const Position other : checkpoints) {
      if (other != position()) SETTLE_TRY(store::RemoveCheckpoint(disk_, other));
    }
    if (!found_.damaged.empty() && found_.damaged.back().end == position())
      SETTLE_TRY(StartSegmentAtCheckpoint());
    SETTLE_TRY(store::AmendCheckpoint(disk_, checkpoint_));
    if (found_.broken_at) SETTLE_TRY(Cut(*found_.broken_at));

    SETTLE_TRY(PlaceStandIns());
    for (const Extent& extent : found_.damaged) SETTLE_TRY(Rewrite(extent));
    return {};
  }

 private:
  [[nodiscard]] Position position() const { return checkpoint_.mark.position; }

  Result<std::unique_ptr<Segments>> ListSegments() {
    auto segments = std::make_unique<Segments>(disk_);
    SETTLE_TRY(segments->LoadWithGaps(position()));
    return segments;
  }

  // Named by its contents too, since one segment may need more than one repair.
  Status SetAside(const Extent& extent) {
    SETTLE_ASSIGN(const std::string bytes, ReadWhatCanBe(disk_, Segments::PathOf(extent)));
    if (bytes.empty()) return {};
    const std::string copy =
        fmt::format("{}/{}.{:016x}", kDamagedDirectory, extent.FileName(), Hash64(bytes));
    SETTLE_TRY(WriteWholeFile(disk_, copy, bytes));
    return disk_.SyncDirectory(kDamagedDirectory);
  }

  Status RescueBeyond(Position broken_at) {
    // It is from a repair that was cut short, perhaps after the log had been cut in part.
    if (store::ReadSealedFile(disk_, kRescuedFile)) return {};
    std::vector<RescuedMessage> rescued;
    const auto keep = [&](const store::Record& record, const wire::StoredMessage& stored) {
      if (record.position < broken_at) return Status();
      wire::AppendMessage(rescued.emplace_back(RescuedMessage{stored.topic, stored.queued}).bytes,
                          stored.message);
      return Status();
    };
    SETTLE_ASSIGN(const auto segments, ListSegments());
    for (const Extent& extent : segments->All()) {
      if (extent.base < segments->BaseOf(broken_at)) continue;
      SETTLE_TRY(SetAside(extent));
      SETTLE_TRY(SalvageFile(disk_, format_, Segments::PathOf(extent), keep));
    }
    SETTLE_TRY(store::WriteSealedFile(disk_, kRescuedFile, Encode(rescued)));
    return disk_.SyncDirectory(kDamagedDirectory);
  }

  // Only a closed segment can be rewritten, and none that a replay reads.
  Status StartSegmentAtCheckpoint() {
    const Position base = std::exchange(checkpoint_.mark.segment, position());
    if (base == position()) return {};
    std::string rest;
    if (const auto file = disk_.Open(Segments::PathOf({base}), {})) {
      SETTLE_ASSIGN(const uint64_t size, (*file)->Size());
      const Position end =
          found_.broken_at ? std::min(found_.broken_at->position, base + size) : base + size;
      rest.resize(end > position() ? end - position() : 0);
      SETTLE_TRY((*file)->Read(position() - base, rest));
    }
    SETTLE_TRY(WriteWholeFile(disk_, "log/unfinished", rest));
    SETTLE_TRY(disk_.Rename("log/unfinished", Segments::PathOf({position()})));
    return disk_.SyncDirectory(Segments::kDirectory);
  }

  Status Cut(store::LogMark end) {
    end.segment = std::max(end.segment, checkpoint_.mark.segment);
    SETTLE_ASSIGN(const auto segments, ListSegments());
    if (!disk_.Open(Segments::PathOf({end.segment}), {})) SETTLE_TRY(segments->Create(end.segment));
    return CutLog(*segments, end);
  }

  // Any position will do that is free, in a damaged extent, and between the gap's neighbours. Those
  // that end soonest choose first, so there is room for all: each had a record there.
  Status PlaceStandIns() {
    for (const Extent& extent : found_.damaged) {
      SETTLE_TRY(SalvageFile(disk_, format_, Segments::PathOf(extent), [this](auto& record, auto&) {
        taken_.insert(record.position);
        return Status();
      }));
    }
    std::map<Position, Position> free_after;  // Spares many gaps with one start a long walk each.
    for (const Gap& gap : found_.gaps) {
      Position& next = free_after.try_emplace(FirstDamagedFrom(gap.from), gap.from).first->second;
      for (QueueOffset offset = gap.begin; offset < gap.end; ++offset) {
        for (next = FirstDamagedFrom(next); next < gap.to && !taken_.insert(next).second;) {
          next = FirstDamagedFrom(next + 1);
        }
        if (next >= gap.to) {
          return Fail(Code::kCorrupt, "no damaged file accounts for {}",
                      Describe(found_.state, gap));
        }
        stand_ins_[next] = {&gap, offset};
      }
    }
    return {};
  }

  [[nodiscard]] Position FirstDamagedFrom(Position from) const {
    const auto extent = std::ranges::upper_bound(found_.damaged, from, {}, &Extent::end);
    return extent != found_.damaged.end() ? std::max(from, extent->base) : position();
  }

  Status AddStandInsBefore(Position end, store::KeptWriter& writer) {
    while (!stand_ins_.empty() && stand_ins_.begin()->first < end) {
      const auto [at, what] = *stand_ins_.begin();
      stand_ins_.erase(at);
      const auto [gap, offset] = what;
      const wire::StoredMessage stand_in{
          .topic = gap->queue.topic,
          .message = {.topic = found_.state.topics.At(gap->queue.topic).config.name,
                      .queue = gap->queue.number,
                      .offset = offset,
                      .position = at,
                      .stored_at = gap->before}};
      std::string payload(store::PayloadSize(stand_in), '\0');
      store::WritePayload(payload.data(), stand_in);
      SETTLE_TRY(writer.Add({at, store::KindOf(stand_in), payload}));
    }
    return {};
  }

  Status Rewrite(const Extent& extent) {
    SETTLE_TRY(SetAside(extent));
    SETTLE_ASSIGN(const auto segments, ListSegments());
    return segments->Replace(
        {extent.base, extent.end, Extent::Kind::kKept}, [&](File& file) -> Status {
          store::KeptWriter writer(file, format_, extent.base);
          const auto keep = [&](const store::Record& record, const auto& /*stored*/) -> Status {
            if (record.position < extent.base || record.position >= extent.end) return {};
            SETTLE_TRY(AddStandInsBefore(record.position, writer));
            return writer.Add(record);
          };
          SETTLE_TRY(SalvageFile(disk_, format_, Segments::PathOf(extent), keep));
          SETTLE_TRY(AddStandInsBefore(extent.end, writer));
          return writer.Finish();
        });
  }

  Disk& disk_;
  const Inspection& found_;
  store::LogFormat format_;
  store::Checkpoint checkpoint_;
  std::set<Position> taken_;
  std::map<Position, std::pair<const Gap*, QueueOffset>> stand_ins_;
};

}  // namespace

Status Patch(Disk& disk, const Inspection& found) { return Patcher(disk, found).Run(); }

}  // namespace settle::offline
