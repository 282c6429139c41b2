#pragma once

#include "base/disk.h"
#include "store/database.h"

namespace settle::store {

// Keeps each database as one file, so that it shares the faults of a fake disk.
class FakeDatabaseEngine final : public DatabaseEngine {
 public:
  explicit FakeDatabaseEngine(Disk& disk) : disk_(disk) {}

  Result<std::unique_ptr<Database>> Open(const std::string& path) override;
  Result<std::unique_ptr<Database>> OpenFromCopy(const std::string& copy,
                                                 const std::string& path) override;

 private:
  Disk& disk_;
};

}  // namespace settle::store
