#pragma once

#include <functional>

#include "store/log.h"
#include "store/log_scanner.h"

namespace settle::store {

// What a scan finds at the end of the log.
struct LogEnd {
  LogMark mark;       // After the last intact batch.
  Position synced{};  // As far as anything vouches.
  Status status;      // kCorrupt if what follows the mark is damage, and not a torn write.
};

// Gives `replay` every record from `from` on, and changes nothing.
LogEnd FindLogEnd(Segments& segments, LogFormat format, const LogMark& from, Position known_synced,
                  const std::function<Status(const Record&)>& replay);

// Removes all that follows `end`, durably.
Status CutLog(Segments& segments, const LogMark& end);
// The same, in a directory that no store has open. Requires: no checkpoint is past `end`.
Status CutLog(Disk& disk, Position end);

// Gives `replay` every record from `from` on, cuts off a write that a crash left unfinished, and
// syncs what remains. Returns the new end.
//
// Only what nothing vouches for is cut: not a later batch's header, nor `known_synced`. Any other
// fault fails with kCorrupt and changes no file.
Result<LogMark> RecoverLog(Segments& segments, LogFormat format, const LogMark& from,
                           Position known_synced,
                           const std::function<Status(const Record&)>& replay);

}  // namespace settle::store
