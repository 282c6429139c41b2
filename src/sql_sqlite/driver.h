#pragma once

#include <memory>

#include "sql/connection.h"
#include "sql/location.h"

struct sqlite3;

namespace settle::sql {

// Fails with kUnavailable. Once the file is moved or replaced, the connection counts as lost.
Result<std::unique_ptr<Connection>> OpenSqlite(const Location& location);

// Neither closes nor configures `handle`, which must outlive the result.
std::unique_ptr<Connection> BorrowSqlite(sqlite3* handle);

}  // namespace settle::sql
