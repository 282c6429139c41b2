#pragma once

#include <filesystem>
#include <memory>

#include "base/disk.h"

namespace settle {

// Opens a real data directory, creating it for this user alone if need be, and locks it until the
// Disk is destroyed. Fails with kConflict if another process has it.
Result<std::unique_ptr<Disk>> OpenPosixDisk(const std::filesystem::path& directory);

}  // namespace settle
