#pragma once

#include <mysql.h>

#include <span>
#include <vector>

#include "sql/connection.h"

// Parameters and results in the forms of MariaDB's client library.
namespace settle::sql::mysql {

// The bindings point into `values`.
void Bind(std::span<const Value> values, std::vector<MYSQL_BIND>& bindings);

// Reads all the rows of a statement that has run. Returns false if it has an error to tell.
bool VisitRows(MYSQL_STMT* statement, const RowVisitor& visit);

}  // namespace settle::sql::mysql
