#pragma once

#include <memory>

#include "sql/connection.h"
#include "sql/location.h"

struct st_mysql;  // MYSQL, of MariaDB's client library, which also speaks to MySQL.

namespace settle::sql {

// Fails with kUnavailable.
Result<std::unique_ptr<Connection>> OpenMysql(const Location& location);

// Neither closes nor configures `handle`, which must outlive the result.
std::unique_ptr<Connection> BorrowMysql(st_mysql* handle);

}  // namespace settle::sql
