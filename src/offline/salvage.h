#pragma once

#include <functional>
#include <string>

#include "base/disk.h"
#include "store/log_format.h"

namespace settle::offline {

using VisitMessage = std::function<Status(const store::Record&, const wire::StoredMessage&)>;

// Visits every intact message in a file of the log, whatever is wrong with the rest of it. A file
// that is missing has none.
Status SalvageFile(Disk& disk, store::LogFormat format, const std::string& path,
                   const VisitMessage& visit);

}  // namespace settle::offline
