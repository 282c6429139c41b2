#pragma once

#include <string>
#include <string_view>

#include "base/disk.h"

// Small files that are written once and read whole, under a format version and a checksum.

namespace settle::store {

std::string Seal(std::string_view contents);

// Fails with kCorrupt if it is damaged, and kUnsupported if a later release wrote it. `path` is for
// the error.
Result<std::string> Unseal(std::string_view bytes, std::string_view path);

// Syncs the file, but not its directory.
Status WriteSealedFile(Disk& disk, const std::string& path, std::string_view contents);

// Also fails with kCorrupt if it is missing.
Result<std::string> ReadSealedFile(Disk& disk, const std::string& path);

}  // namespace settle::store
