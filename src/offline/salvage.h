#pragma once

#include <functional>
#include <string>

#include "base/disk.h"
#include "store/log_format.h"

namespace settle::offline {

// A block that the disk refuses to give is left as zeros, and a missing file is empty.
Result<std::string> ReadWhatCanBe(Disk& disk, const std::string& path);

using VisitMessage = std::function<Status(const store::Record&, const wire::StoredMessage&)>;

// Visits every intact message in a file of the log, whatever is wrong with the rest of it. A file
// that is missing has none.
Status SalvageFile(Disk& disk, store::LogFormat format, const std::string& path,
                   const VisitMessage& visit);

}  // namespace settle::offline
