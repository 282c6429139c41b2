#include "sql/connection.h"

namespace settle::sql {

Result<std::optional<int64_t>> Connection::QueryInteger(std::string_view statement,
                                                        std::initializer_list<Value> parameters) {
  std::optional<int64_t> value;
  SETTLE_TRY(Execute(statement, parameters, [&value](Row row) { value = row[0].Integer(); }));
  return value;
}

Status Connection::Transact(const std::function<Status()>& work) {
  // SQLite cannot wait for the write lock once a transaction has read.
  SETTLE_TRY(Execute(dialect() == Dialect::kSqlite ? "BEGIN IMMEDIATE" : "BEGIN"));
  Status outcome = work().and_then([this]() -> Status {
    SETTLE_TRY(Execute("COMMIT"));
    return {};
  });
  if (!outcome && InTransaction()) (void)Execute("ROLLBACK");
  return outcome;
}

}  // namespace settle::sql
