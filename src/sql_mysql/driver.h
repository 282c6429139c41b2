#pragma once

#include <memory>

#include "sql/connection.h"
#include "sql/location.h"

// MYSQL, of MariaDB's client library, which also speaks to MySQL.
struct st_mysql;  // NOLINT(readability-identifier-naming)

namespace settle::sql {

// Fails with kUnavailable.
Result<std::unique_ptr<Connection>> OpenMysql(const Location& location);

// Neither closes nor configures `handle`, which must outlive the result.
std::unique_ptr<Connection> BorrowMysql(st_mysql* handle);

}  // namespace settle::sql
