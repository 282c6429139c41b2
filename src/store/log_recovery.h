#pragma once

#include <functional>

#include "store/log.h"
#include "store/log_scanner.h"

namespace settle::store {

// Gives `replay` every record from `from` on, cuts off a write that a crash left unfinished, and
// syncs what remains. Returns the new end.
//
// Only what nothing vouches for is cut: not a later batch's header, nor `known_synced`. Any other
// fault fails with kCorrupt and changes no file.
Result<LogMark> RecoverLog(Segments& segments, LogFormat format, const LogMark& from,
                           Position known_synced,
                           const std::function<Status(const Record&)>& replay);

}  // namespace settle::store
