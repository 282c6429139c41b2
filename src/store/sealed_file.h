#pragma once

#include <string>
#include <string_view>

#include "base/disk.h"

// Small files that are written once and read whole, under a format version and a checksum.

namespace settle::store {

// Syncs the file, but not its directory.
Status WriteSealedFile(Disk& disk, const std::string& path, std::string_view contents);

// Fails with kCorrupt if it is missing or damaged, and kUnsupported if a later release wrote it.
Result<std::string> ReadSealedFile(Disk& disk, const std::string& path);

}  // namespace settle::store
