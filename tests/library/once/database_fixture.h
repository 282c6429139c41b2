#pragma once

#include <libpq-fe.h>
#include <mysql.h>
#include <sqlite3.h>

#include <thread>
#include <vector>

#include "settle/database.h"
#include "shared_servers.h"

namespace settle::test {

// Connects as a program would, with each client library's defaults.
inline Database ConnectAsProgram(const std::string& kind) {
  std::string address = AddressOf(kind);
  if (kind == "postgres") {
    const std::shared_ptr<PGconn> handle(PQconnectdb(address.c_str()), PQfinish);
    PQsetNoticeProcessor(handle.get(), [](void*, const char*) {}, nullptr);
    return Database::Own(handle);
  }
  if (kind == "mariadb") {
    const std::shared_ptr<MYSQL> handle(mysql_init(nullptr), mysql_close);
    mysql_real_connect(handle.get(), "127.0.0.1", "settle", "settle", "settle",
                       SharedServer(kind).port(), nullptr, 0);
    return Database::Own(handle);
  }
  sqlite3* handle = nullptr;
  sqlite3_open(address.substr(address.find(':') + 1).c_str(), &handle);
  sqlite3_busy_timeout(handle, 60'000);
  sqlite3_exec(handle, "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
  return Database::Own(std::shared_ptr<sqlite3>(handle, sqlite3_close));
}

// The parameter is the kind of database. It has empty Settle tables, and account 1 with nothing.
class DatabaseFixture : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    ASSERT_OK(database.CreateTables());
    Run("CREATE TABLE IF NOT EXISTS accounts (id INT PRIMARY KEY, balance BIGINT, note TEXT, "
        "version BIGINT DEFAULT 0, updated_at BIGINT DEFAULT 0, fence BIGINT)");
    for (const std::string table : {"settle_inbox", "settle_outbox", "accounts"}) {
      Run("DELETE FROM " + table);
    }
    Run("INSERT INTO accounts (id, balance) VALUES (1, 0)");
  }

  void Run(const std::string& statement) { ASSERT_OK(database.Execute(statement)) << statement; }

  SqlRow RowOf(const std::string& query) { return database.Query(query).value().at(0); }
  int64_t Number(const std::string& query) { return RowOf(query).Integer(0).value(); }
  int64_t Balance() { return Number("SELECT balance FROM accounts WHERE id = 1"); }

  static Status Credit(Database& on, int64_t amount) {
    SETTLE_TRY(on.Execute("UPDATE accounts SET balance = balance + ?", {amount}));
    return {};
  }

  // Runs work(Database&) on that many connections at once.
  static void Race(int racers, const std::function<void(Database&)>& work) {
    std::vector<std::jthread> threads;
    threads.reserve(racers);
    for (int i = 0; i < racers; ++i) {
      threads.emplace_back([&work, own = ConnectAsProgram(GetParam())]() mutable { work(own); });
    }
  }

  Database database = ConnectAsProgram(GetParam());
  Database second = ConnectAsProgram(GetParam());
};

inline auto EachDatabase() { return testing::Values("sqlite", "postgres", "mariadb"); }

}  // namespace settle::test
