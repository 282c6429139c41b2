#include "cluster/identity.h"

#include "base/archive.h"
#include "store/sealed_file.h"

namespace settle::cluster {

Result<std::optional<Identity>> Identity::Read(Disk& disk) {
  const Result<std::string> sealed = ReadWholeFile(disk, kFile);
  if (!sealed && sealed.error().code == Code::kNotFound) return std::nullopt;
  SETTLE_TRY(sealed);
  SETTLE_ASSIGN(const std::string bytes, store::Unseal(*sealed, disk.FullPath(kFile)));
  if (std::optional<Identity> identity = Decode<Identity>(bytes)) return identity;
  return Fail(Code::kUnsupported, "{} is from a newer release of Settle", disk.FullPath(kFile));
}

Status Identity::Write(Disk& disk) const {
  const std::string unfinished = fmt::format("{}.new", kFile);
  SETTLE_TRY(store::WriteSealedFile(disk, unfinished, Encode(*this)));
  SETTLE_TRY(disk.Rename(unfinished, kFile));
  return disk.SyncDirectory("");
}

Status CheckNotMember(Disk& disk) {
  if (!disk.Open(Identity::kFile, {})) return {};
  return Fail(
      Code::kConflict,
      "{} belongs to a replica group, so start it with --etcd. To take it out for good, with "
      "whatever it lacks, delete the file '{}' in it",
      disk.FullPath(""), Identity::kFile);
}

}  // namespace settle::cluster
