#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/disk.h"

namespace settle::store {

// New values by key. No value removes the key.
using RowChanges = std::map<std::string, std::optional<std::string>, std::less<>>;

// Rows on disk, sorted by key. Calls block unless told not to. Thread-safe.
class Database {
 public:
  using Visit = std::function<bool(std::string_view key, std::string_view value)>;

  virtual ~Database() = default;

  virtual Result<std::optional<std::string>> Get(std::string_view key) const = 0;

  // Visits the keys from `from` up to but excluding `to`, until `visit` returns false.
  virtual Status Scan(std::string_view from, std::string_view to, const Visit& visit,
                      Patience patience) const = 0;
  Status Scan(std::string_view from, std::string_view to, const Visit& visit) const {
    return Scan(from, to, visit, Patience::kBlock);
  }

  // Atomic and durable. After kNoSpace it may be tried again.
  virtual Status Write(const RowChanges& changes) = 0;

  // Makes a durable copy in a new directory, but does not sync its parent.
  virtual Status CopyTo(const std::string& path) = 0;
};

// Adds the removal of each row in the range to `changes`, for the caller to write.
Status AddRangeRemovals(const Database& database, std::string_view from, std::string_view to,
                        RowChanges& changes);

// Removes the rows in the range, a few at a time.
Status EraseRows(Database& database, std::string from, std::string_view to);

// Opens databases in the data directory. Paths are as for Disk.
class DatabaseEngine {
 public:
  virtual ~DatabaseEngine() = default;

  // Makes an empty one if there is none. Fails with kCorrupt if it is damaged.
  virtual Result<std::unique_ptr<Database>> Open(const std::string& path) = 0;

  // Opens, in the new directory `path`, what Database::CopyTo() left at `copy`, which it does not
  // change. Fails with kCorrupt if that is damaged or missing.
  virtual Result<std::unique_ptr<Database>> OpenFromCopy(const std::string& copy,
                                                         const std::string& path) = 0;
};

}  // namespace settle::store
