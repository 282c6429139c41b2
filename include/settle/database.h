#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "settle/result.h"

// NOLINTBEGIN(readability-identifier-naming)
struct sqlite3;
struct pg_conn;   // PGconn
struct st_mysql;  // MYSQL, of MariaDB's client library, which also speaks to MySQL.
// NOLINTEND(readability-identifier-naming)

namespace settle {

namespace sql {
class Connection;
}

struct Blob {
  std::string bytes;
  friend bool operator==(const Blob&, const Blob&) = default;
};

// Null, an integer, text or bytes. Decimals, times and the rest go in and come out as text.
using SqlValue = std::variant<std::monostate, int64_t, std::string, Blob>;

struct SqlRow {
  // These give nothing for a null, a value of another kind, or a column past the last.
  [[nodiscard]] std::optional<int64_t> Integer(size_t column) const;
  [[nodiscard]] std::optional<std::string> Text(size_t column) const;

  std::vector<SqlValue> values;
  friend bool operator==(const SqlRow&, const SqlRow&) = default;
};

// A connection to SQLite, PostgreSQL or MySQL, for one thread at a time. Keep it: it keeps its
// statements prepared. Whatever runs SQL through it may fail with
//   kConflict        A unique index refused a row.
//   kBusy            A deadlock, a serialization failure, or a lock not had in time. Roll back, and
//                    run the whole transaction again.
//   kUnknownOutcome  The connection is lost. A commit may or may not have happened.
//   kInvalid         The database refused it for any other reason.
class Database {
 public:
  // Works on your connection, and so inside whatever transaction you have open on it. The handle
  // must outlive this, and is neither configured nor closed.
  static Database Borrow(sqlite3* handle);   // Link settle::sqlite.
  static Database Borrow(pg_conn* handle);   // Link settle::postgres.
  static Database Borrow(st_mysql* handle);  // Link settle::mysql.

  // The same, but keeps the handle alive: Own(std::shared_ptr<PGconn>(handle, PQfinish)).
  template <typename Handle>
  static Database Own(std::shared_ptr<Handle> handle) {
    Database database = Borrow(handle.get());
    database.handle_ = std::move(handle);
    return database;
  }

  // Connects to sqlite:PATH, postgres://... or mysql://..., as an outbox source is named. Fails
  // with kInvalid or kUnavailable. Link settle::databases, which is all three drivers.
  static Result<Database> Open(std::string_view url);

  explicit Database(std::unique_ptr<sql::Connection> connection);
  Database(Database&&) noexcept;
  Database& operator=(Database&& other) noexcept;
  ~Database();

  // Makes settle_outbox and settle_inbox, unless they exist. In MySQL this commits.
  Status CreateTables();

  // These run one statement, which has a `?` for each parameter. Execute() gives the number of
  // rows affected.
  Result<uint64_t> Execute(std::string_view statement, const std::vector<SqlValue>& values = {});
  Result<std::vector<SqlRow>> Query(std::string_view statement,
                                    const std::vector<SqlValue>& values = {});

  // Keeps all that `work` does or, if it fails or throws, none. In an open transaction this is a
  // savepoint, and committing is left to you; otherwise it is a transaction of its own. MySQL with
  // autocommit off always counts as open. `work` must not commit or roll back.
  Status Transact(const std::function<Status()>& work);

  // For the library's own use.
  sql::Connection& connection() { return *connection_; }

 private:
  std::shared_ptr<void> handle_;
  std::unique_ptr<sql::Connection> connection_;
};

}  // namespace settle
