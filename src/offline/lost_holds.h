#pragma once

#include <string>
#include <vector>

#include "offline/inspection.h"

namespace settle::offline {

// Describes each timer, open transaction and parked entry whose message lay in the damaged bytes,
// as they stand where the replay of the log ends. These are what a repair would end.
Result<std::vector<std::string>> FindLostHolds(Disk& disk, store::DatabaseEngine& databases,
                                               store::Segments& segments, const Inspection& found);

}  // namespace settle::offline
