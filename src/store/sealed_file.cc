#include "store/sealed_file.h"

#include "base/bytes.h"
#include "base/checksum.h"
#include "store/log_format.h"

namespace settle::store {

std::string Seal(std::string_view contents) {
  std::string bytes(sizeof(uint32_t), '\0');
  AppendBig(bytes, kFormatVersion);
  bytes += contents;
  StoreBig(bytes.data(), Crc32c(std::string_view(bytes).substr(sizeof(uint32_t))));
  return bytes;
}

Result<std::string> Unseal(std::string_view bytes, std::string_view path) {
  ByteReader in(bytes);
  const auto checksum = in.Int<uint32_t>();
  const bool intact = checksum == Crc32c(in.rest());
  const auto version = in.Int<uint16_t>();
  if (!intact || !in.ok()) return Fail(Code::kCorrupt, "{} is damaged", path);
  if (version != kFormatVersion) {
    return Fail(Code::kUnsupported, "{} is in format {}, but this Settle reads only format {}",
                path, version, kFormatVersion);
  }
  return std::string(in.rest());
}

Status WriteSealedFile(Disk& disk, const std::string& path, std::string_view contents) {
  return WriteWholeFile(disk, path, Seal(contents));
}

Result<std::string> ReadSealedFile(Disk& disk, const std::string& path) {
  const Result<std::string> bytes = ReadWholeFile(disk, path);
  if (bytes) return Unseal(*bytes, disk.FullPath(path));
  if (bytes.error().code != Code::kNotFound) return Fail(bytes.error());
  return Fail(Code::kCorrupt, "{} is missing", disk.FullPath(path));
}

}  // namespace settle::store
