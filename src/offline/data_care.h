#pragma once

#include <filesystem>
#include <iosfwd>

#include "base/disk.h"

namespace settle::offline {

// Fails if a restore or a repair of this directory was cut short.
Status CheckFinished(Disk& disk);

// Each takes the data directory of a server that is stopped, and says to `out` what it finds or
// does.

// Fails with kCorrupt if anything is damaged.
Status Check(const std::filesystem::path& data, std::ostream& out);

// Gives up what is damaged, so that the rest can be served. It can be run again if it is cut short.
Status Repair(const std::filesystem::path& data, std::ostream& out);

// `data` must not hold a log already.
Status Restore(std::istream& backup, const std::filesystem::path& data, std::ostream& out);

}  // namespace settle::offline
