#pragma once

#include <string>

#include "offline/inspection.h"

namespace settle::offline {

// Where a repair keeps each file that it replaces, and its report.
constexpr const char* kDamagedDirectory = "damaged";

// The messages that were found beyond a break in the log, until they are queued again.
constexpr const char* kRescuedFile = "damaged/rescued";

struct RescuedMessage {
  TopicId topic{};
  bool queued = false;
  std::string bytes;  // As a pull returns it.
};

// Changes the files so that they can be opened and read: puts stand-ins in the gaps, cuts the log
// where it is broken, and leaves one checkpoint and no index. After a crash, inspect and patch
// again.
Status Patch(Disk& disk, const Inspection& found);

}  // namespace settle::offline
