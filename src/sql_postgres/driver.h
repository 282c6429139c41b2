#pragma once

#include <memory>

#include "sql/connection.h"
#include "sql/location.h"

struct pg_conn;  // PGconn

namespace settle::sql {

// Fails with kUnavailable.
Result<std::unique_ptr<Connection>> OpenPostgres(const Location& location);

// Neither closes nor configures `handle`, which must outlive the result.
std::unique_ptr<Connection> BorrowPostgres(pg_conn* handle);

}  // namespace settle::sql
