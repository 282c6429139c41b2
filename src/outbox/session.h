#pragma once

#include <cstdio>
#include <memory>

#include "outbox/table.h"

namespace settle::outbox {

// A connection to a source's database, with the sole right to relay its table.
struct Session {
  // Fails with kForbidden while another relay has that right.
  static Result<Session> Open(const Config& config);

  std::unique_ptr<sql::Connection> connection;
  std::shared_ptr<std::FILE> lock_file;  // SQLite has no locks of its own to lend.
  std::unique_ptr<Table> table;
};

}  // namespace settle::outbox
