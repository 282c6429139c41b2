#pragma once

#include <memory>

#include "base/disk.h"
#include "store/database.h"

namespace settle::store {

// Databases in RocksDB, sharing one small cache. `disk` must be a real one, and outlive them.
std::unique_ptr<DatabaseEngine> MakeRocksEngine(Disk& disk);

}  // namespace settle::store
