#include "store/backup_format.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>

#include "base/archive.h"
#include "base/text.h"
#include "store/sealed_file.h"

namespace settle::store {
namespace {

std::string Piece(std::string_view contents) {
  const std::string sealed = Seal(contents);
  std::string piece;
  AppendBig(piece, static_cast<uint32_t>(sealed.size()));
  return piece += sealed;
}

Result<std::string> NextPiece(const BackupSource& read) {
  SETTLE_ASSIGN(std::string bytes, read(sizeof(uint32_t)));
  const size_t size = ByteReader(bytes).Int<uint32_t>();
  if (size > kMaxPieceBytes) return Fail(Code::kCorrupt, "the backup is damaged, or is not one");
  SETTLE_ASSIGN(bytes, read(size));
  if (size == 0 || bytes.size() < size) return Fail(Code::kCorrupt, "the backup is cut short");
  return Unseal(bytes, "the backup");
}

// Makes the directories that `path` is in, and notes them. No name may lead outside.
Status MakeParents(Disk& disk, std::string_view path, std::set<std::string>& made) {
  if ((!path.starts_with("log/") && !path.starts_with("checkpoints/")) ||
      path.find("..") != std::string_view::npos) {
    return Fail(Code::kCorrupt, "the backup has a file named {}", Quoted(path));
  }
  for (size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string_view::npos;) {
    const auto [parent, is_new] = made.emplace(path.substr(0, slash));
    if (is_new) SETTLE_TRY(disk.MakeDirectory(*parent));
  }
  return {};
}

}  // namespace

std::vector<PiecePlace> PlacePieces(const Snapshot& snapshot) {
  std::vector<PiecePlace> places;
  for (size_t file = 0; file < snapshot.files.size(); ++file) {
    const uint64_t size = snapshot.files[file].size;
    for (uint64_t offset = 0; offset < size; offset += kPieceBytes) {
      places.push_back({file, offset, std::min(kPieceBytes, size - offset)});
    }
  }
  return places;
}

std::string ManifestPiece(const Manifest& manifest) { return Piece(Encode(manifest)); }

Result<std::string> ReadPiece(Disk& disk, const SnapshotFile& file, const PiecePlace& place) {
  SETTLE_ASSIGN(const auto opened, disk.Open(file.path, {}));
  std::string bytes(place.size, '\0');
  SETTLE_ASSIGN(const size_t read, opened->Read(place.offset, bytes));
  if (read < place.size) return Fail(Code::kCorrupt, "{} is cut short", disk.FullPath(file.path));
  return Piece(bytes);
}

Result<Manifest> Unpack(const BackupSource& read, Disk& disk) {
  SETTLE_ASSIGN(const std::string first, NextPiece(read));
  const std::optional<Manifest> manifest = Decode<Manifest>(first);
  if (!manifest) return Fail(Code::kCorrupt, "that is not a backup that this Settle can read");
  std::set<std::string> directories = {""};
  for (const SnapshotFile& listed : manifest->snapshot.files) {
    SETTLE_TRY(MakeParents(disk, listed.path, directories));
    SETTLE_ASSIGN(const auto file, disk.Open(listed.path, {.create = true}));
    for (uint64_t offset = 0; offset < listed.size; offset += kPieceBytes) {
      SETTLE_ASSIGN(const std::string bytes, NextPiece(read));
      if (bytes.size() != std::min(kPieceBytes, listed.size - offset)) {
        return Fail(Code::kCorrupt, "the backup's pieces are out of order");
      }
      SETTLE_TRY(file->Write(offset, bytes));
    }
    SETTLE_TRY(file->Sync());
  }
  for (const std::string& directory : directories) SETTLE_TRY(disk.SyncDirectory(directory));
  return *manifest;
}

}  // namespace settle::store
