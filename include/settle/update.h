#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "settle/database.h"

// Ways to change one row without losing another's change. Each works inside the transaction that is
// open, if any, and a failure changes nothing. Besides Database's errors, each fails with kNotFound
// if there is no such row, and with kInvalid if there are several. Names are quoted, so PostgreSQL
// minds their case.
//
//   UpdateByVersion(database, {"accounts", {{"id", 7}}}, {"balance"}, [](const SqlRow& row) {
//     return Assignments{{"balance", *row.Integer(0) - 10}};
//   });
namespace settle {

enum class Is : uint8_t { kEqual, kNotEqual, kLess, kAtMost, kMore, kAtLeast };

// {"state", "unpaid"} or {"balance", 10, Is::kAtLeast}. Null is equal to null, and to nothing else.
struct Condition {
  std::string column;
  SqlValue value;
  Is is = Is::kEqual;
};

struct RowKey {
  std::string table;  // TABLE or SCHEMA.TABLE.
  std::vector<Condition> key;
};

// {"state", "paid"} or {"balance", -10, By::kAdding}.
enum class By : uint8_t { kSetting, kAdding };
struct Assignment {
  std::string column;
  SqlValue value;
  By by = By::kSetting;
};
using Assignments = std::vector<Assignment>;

// Is given the columns named in `read`, in that order, and says what to write. If that is nothing,
// or a failure, the row is left alone.
using Change = std::function<Result<Assignments>(const SqlRow& row)>;

// Optimistic: reads, calls `change` with no lock held, and writes unless the row has changed since.
// If it has, starts again; after `attempts` (1 to 1000) it fails with kBusy.

// `column` is an integer, to which every writer must add 1.
Status UpdateByVersion(Database& database, const RowKey& row, const std::vector<std::string>& read,
                       const Change& change, std::string_view column = "version",
                       int attempts = 20);

// `column` is a timestamp or milliseconds since 1970, and not null. It becomes the database's time,
// or one tick more than it was if that is later. The columns in `read` are compared as well, since
// another writer may have left the timestamp as it was.
Status UpdateByTimestamp(Database& database, const RowKey& row,
                         const std::vector<std::string>& read, const Change& change,
                         std::string_view column = "updated_at", int attempts = 20);

// Writes if the row meets every precondition, and fails with kConflict if not. Outside a
// transaction it makes up to `attempts` tries to get past kBusy.
Status UpdateIf(Database& database, const RowKey& row, const std::vector<Condition>& preconditions,
                const Assignments& assignments, int attempts = 20);

// Pessimistic: locks the row, or in SQLite the database, until the transaction ends. `change` is
// called once, and whatever else it writes stands or falls with the update.
Status UpdateLocked(Database& database, const RowKey& row, const std::vector<std::string>& read,
                    const Change& change);

// Writes, and keeps a lock's `token` in `column`, unless that holds a greater one: then it fails
// with kConflict. A holder that will write what it computes from the row must first call this with
// no assignments, which shuts out earlier holders, and only then read.
Status FencedWrite(Database& database, const RowKey& row, int64_t token,
                   const Assignments& assignments, std::string_view column = "fence");

}  // namespace settle
