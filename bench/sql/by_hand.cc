#include "by_hand.h"

#include <libpq-fe.h>
#include <mysql.h>
#include <sqlite3.h>

#include <array>
#include <cstring>

#include "base/check.h"
#include "sql_postgres/values.h"

namespace settle::bench {
namespace {

constexpr int kBytesPlace = 2;

class SqliteByHand final : public ByHand {
 public:
  explicit SqliteByHand(const sql::Location& at) {
    SETTLE_CHECK(sqlite3_open(at.database.c_str(), &handle_) == SQLITE_OK);
  }

  Statement Prepare(const std::string& text) override {
    sqlite3_stmt* statement = nullptr;
    SETTLE_CHECK(sqlite3_prepare_v2(handle_, text.c_str(), -1, &statement, nullptr) == SQLITE_OK);
    return [this, statement](std::initializer_list<const char*> values) {
      for (int place = 0; const char* value : values) {
        if (place++ == kBytesPlace) {
          sqlite3_bind_blob(statement, place, value, std::strlen(value), SQLITE_STATIC);
        } else {
          sqlite3_bind_text(statement, place, value, -1, SQLITE_STATIC);
        }
      }
      SETTLE_CHECK(sqlite3_step(statement) == SQLITE_DONE);
      sqlite3_reset(statement);
      return sqlite3_changes(handle_);
    };
  }

  Database Lend() override { return Database::Borrow(handle_); }

 private:
  sqlite3* handle_ = nullptr;
};

class PostgresByHand final : public ByHand {
 public:
  explicit PostgresByHand(const sql::Location& at)
      : handle_(PQsetdbLogin(at.host.c_str(), std::to_string(at.port).c_str(), nullptr, nullptr,
                             at.database.c_str(), at.user.c_str(), at.password.c_str())) {
    SETTLE_CHECK(PQstatus(handle_) == CONNECTION_OK);
  }

  Statement Prepare(const std::string& text) override {
    const std::string name = "by_hand_" + std::to_string(++prepared_);
    Finish(PQprepare(handle_, name.c_str(), sql::postgres::NumberPlaceholders(text).c_str(), 0,
                     nullptr));
    return [this, name](std::initializer_list<const char*> values) {
      return Finish(PQexecPrepared(handle_, name.c_str(), values.size(), values.begin(), nullptr,
                                   nullptr, 0));
    };
  }

  Database Lend() override { return Database::Borrow(handle_); }

 private:
  static uint64_t Finish(PGresult* result) {
    SETTLE_CHECK(PQresultStatus(result) == PGRES_COMMAND_OK);
    const uint64_t rows = std::strtoul(PQcmdTuples(result), nullptr, 10);
    PQclear(result);
    return rows;
  }

  PGconn* handle_;
  int prepared_ = 0;
};

class MysqlByHand final : public ByHand {
 public:
  explicit MysqlByHand(const sql::Location& at) {
    SETTLE_CHECK(mysql_real_connect(handle_, at.host.c_str(), at.user.c_str(), at.password.c_str(),
                                    at.database.c_str(), at.port, nullptr, 0) != nullptr);
  }

  Statement Prepare(const std::string& text) override {
    if (text.find('?') == std::string::npos) {
      return [this, text](std::initializer_list<const char*> /*none*/) {
        SETTLE_CHECK(mysql_query(handle_, text.c_str()) == 0);
        return mysql_affected_rows(handle_);
      };
    }
    MYSQL_STMT* statement = mysql_stmt_init(handle_);
    SETTLE_CHECK(mysql_stmt_prepare(statement, text.data(), text.size()) == 0);
    return [statement](std::initializer_list<const char*> values) {
      std::array<MYSQL_BIND, 3> bindings{};
      for (MYSQL_BIND* next = bindings.data(); const char* value : values) {
        next->buffer_type = MYSQL_TYPE_STRING;
        next->buffer = const_cast<char*>(value);
        next++->buffer_length = std::strlen(value);
      }
      SETTLE_CHECK(mysql_stmt_bind_param(statement, bindings.data()) == 0);
      SETTLE_CHECK(mysql_stmt_execute(statement) == 0);
      return mysql_stmt_affected_rows(statement);
    };
  }

  Database Lend() override { return Database::Borrow(handle_); }

 private:
  MYSQL* handle_ = mysql_init(nullptr);
};

}  // namespace

std::unique_ptr<ByHand> ByHand::Connect(const sql::Location& location) {
  if (location.dialect == sql::Dialect::kSqlite) return std::make_unique<SqliteByHand>(location);
  if (location.dialect == sql::Dialect::kMysql) return std::make_unique<MysqlByHand>(location);
  return std::make_unique<PostgresByHand>(location);
}

}  // namespace settle::bench
