#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/time.h"
#include "sql/dialect.h"

namespace settle::sql {

// Where a database is, and how to get in. An empty text leaves the choice to the driver.
struct Location {
  Dialect dialect = Dialect::kSqlite;
  std::string database;  // For SQLite, the file's path.
  std::string host;
  uint16_t port = 0;   // 0 leaves it to the driver, as the database's own tools do.
  std::string socket;  // In place of the host: MySQL's socket file, or PostgreSQL's folder of them.
  std::string user;
  std::string password;
  std::string password_env;  // These two are read at each Open(), so the password can change.
  std::string password_file;
  std::string sslmode;  // As libpq has it.
  std::string sslrootcert;
  std::string sslcert;
  std::string sslkey;
  std::map<std::string, std::string> libpq_options;

  Duration timeout = 30s;  // For connecting, and for each wait on a reply or on SQLite's lock.
  bool create = false;     // Whether to make a SQLite file that is missing.

  // As a URL with no secret in it.
  [[nodiscard]] std::string ToString() const;
};

}  // namespace settle::sql
