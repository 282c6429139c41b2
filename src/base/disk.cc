#include "base/disk.h"

namespace settle {

Result<std::string> ReadWholeFile(Disk& disk, const std::string& path) {
  SETTLE_ASSIGN(const auto file, disk.Open(path, {}));
  SETTLE_ASSIGN(const uint64_t size, file->Size());
  std::string bytes(size, '\0');
  SETTLE_ASSIGN(const size_t read, file->Read(0, bytes));
  bytes.resize(read);
  return bytes;
}

Status WriteWholeFile(Disk& disk, const std::string& path, std::string_view bytes) {
  SETTLE_ASSIGN(const auto file, disk.Open(path, {.create = true}));
  SETTLE_TRY(file->Write(0, bytes));
  return file->Sync();
}

}  // namespace settle
