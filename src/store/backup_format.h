#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/time.h"
#include "base/units.h"
#include "store/snapshot.h"

namespace settle::store {

// A backup is a row of pieces, each sealed and after its size in 4 bytes. The first is the
// manifest; the rest are its files in order, cut at kPieceBytes. These types are stored: see
// base/archive.h.
constexpr size_t kPieceBytes = 1 * kMiB;
constexpr size_t kMaxPieceBytes = 64 * kMiB;

struct Manifest {
  WallTime taken_at;
  Snapshot snapshot;
};

struct PiecePlace {
  size_t file = 0;
  uint64_t offset = 0;
  size_t size = 0;
};

// Where each piece after the manifest comes from. An empty file has none.
std::vector<PiecePlace> PlacePieces(const Snapshot& snapshot);

std::string ManifestPiece(const Manifest& manifest);

// It blocks.
Result<std::string> ReadPiece(Disk& disk, const SnapshotFile& file, const PiecePlace& place);

// Writes a backup's files to a directory that has none of them, a piece at a time. It blocks.
class Unpacker {
 public:
  explicit Unpacker(Disk& disk) : disk_(disk) {}

  // Fails with kCorrupt unless this is the next piece, whole and with its size.
  Status Take(std::string_view piece);

  // Whether all has come, and is durable.
  [[nodiscard]] bool finished() const {
    return manifest_ && file_ == manifest_->snapshot.files.size();
  }
  [[nodiscard]] const Manifest& manifest() const { return manifest_.value(); }

 private:
  Status MakeParents(std::string_view path);
  Status MoveOn();

  Disk& disk_;
  std::optional<Manifest> manifest_;
  size_t file_ = 0;
  std::shared_ptr<File> open_;
  uint64_t written_ = 0;
  std::set<std::string> directories_ = {""};
};

// Gives up to that many more bytes of the backup, and fewer only at its end.
using BackupSource = std::function<Result<std::string>(size_t size)>;

// Writes a backup's files to an empty directory, durably. Fails with kCorrupt if it is not whole.
Result<Manifest> Unpack(const BackupSource& read, Disk& disk);

}  // namespace settle::store
