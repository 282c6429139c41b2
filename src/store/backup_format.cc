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
  SETTLE_ASSIGN(const std::string head, read(sizeof(uint32_t)));
  const size_t size = ByteReader(head).Int<uint32_t>();
  if (size > kMaxPieceBytes) return Fail(Code::kCorrupt, "the backup is damaged, or is not one");
  SETTLE_ASSIGN(const std::string sealed, read(size));
  return head + sealed;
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

Status Unpacker::Take(std::string_view piece) {
  ByteReader in(piece);
  const size_t size = in.Int<uint32_t>();
  if (size == 0 || in.rest().size() != size) return Fail(Code::kCorrupt, "the backup is cut short");
  SETTLE_ASSIGN(const std::string bytes, Unseal(in.rest(), "the backup"));
  if (!manifest_) {
    manifest_ = Decode<Manifest>(bytes);
    if (!manifest_) return Fail(Code::kCorrupt, "that is not a backup that this Settle can read");
    return MoveOn();
  }
  if (!open_ ||
      bytes.size() != std::min(kPieceBytes, manifest().snapshot.files[file_].size - written_)) {
    return Fail(Code::kCorrupt, "the backup's pieces are out of order");
  }
  SETTLE_TRY(open_->Write(written_, bytes));
  written_ += bytes.size();
  return MoveOn();
}

// To the first file that lacks something.
Status Unpacker::MoveOn() {
  const std::vector<SnapshotFile>& files = manifest().snapshot.files;
  for (; file_ < files.size(); ++file_) {
    if (!open_) {
      SETTLE_TRY(MakeParents(files[file_].path));
      SETTLE_ASSIGN(open_, disk_.Open(files[file_].path, {.create = true}));
      written_ = 0;
    }
    if (written_ < files[file_].size) return {};
    SETTLE_TRY(std::exchange(open_, nullptr)->Sync());
  }
  for (const std::string& directory : directories_) SETTLE_TRY(disk_.SyncDirectory(directory));
  return {};
}

// No name may lead outside.
Status Unpacker::MakeParents(std::string_view path) {
  if ((!path.starts_with("log/") && !path.starts_with("checkpoints/")) ||
      path.find("..") != std::string_view::npos) {
    return Fail(Code::kCorrupt, "the backup has a file named {}", Quoted(path));
  }
  for (size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string_view::npos;) {
    const auto [parent, is_new] = directories_.emplace(path.substr(0, slash));
    if (is_new) SETTLE_TRY(disk_.MakeDirectory(*parent));
  }
  return {};
}

Result<Manifest> Unpack(const BackupSource& read, Disk& disk) {
  Unpacker unpacker(disk);
  while (!unpacker.finished()) {
    SETTLE_ASSIGN(const std::string piece, NextPiece(read));
    SETTLE_TRY(unpacker.Take(piece));
  }
  return unpacker.manifest();
}

}  // namespace settle::store
