#include "demo/books.h"

#include "sql_sqlite/driver.h"

namespace settle::demo {
namespace {

constexpr int64_t kCustomers = 50;
constexpr int64_t kOpeningBalance = 1'000'000;

int64_t PriceOf(int64_t order) { return 100 + (order * 7919 % 9900); }

Result<int64_t> QueryNumber(Database& database, std::string_view query) {
  SETTLE_ASSIGN(const auto number, database.connection().QueryInteger(query));
  return number.value_or(0);
}

Status OpenAccounts(Database& payments) {
  SETTLE_TRY(payments.Execute("CREATE TABLE accounts (id INTEGER PRIMARY KEY, balance INTEGER)"));
  SETTLE_TRY(payments.Execute("CREATE TABLE payments (order_id INTEGER, cents INTEGER)"));
  for (int64_t id = 0; id < kCustomers; ++id) {
    SETTLE_TRY(payments.Execute("INSERT INTO accounts VALUES (?, ?)", {id, kOpeningBalance}));
  }
  return {};
}

Status PlaceOrders(Database& orders) {
  SETTLE_TRY(orders.Execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, paid, frozen)"));
  for (int64_t id = 1; id <= kOrders; ++id) {
    SETTLE_TRY(orders.Execute("INSERT INTO orders VALUES (?, 0, ? = ?)", {id, id, kFrozenOrder}));
  }
  return {};
}

}  // namespace

Result<Database> OpenDatabase(const std::filesystem::path& file) {
  SETTLE_ASSIGN(auto connection, sql::OpenSqlite({.database = file, .create = true}));
  Database database(std::move(connection));
  SETTLE_TRY(database.Query("PRAGMA journal_mode = WAL"));
  SETTLE_TRY(database.Execute("PRAGMA synchronous = NORMAL"));
  return database;
}

Status OpenShop(Database& payments, Database& orders) {
  SETTLE_TRY(payments.CreateTables());
  SETTLE_TRY(orders.CreateTables());
  SETTLE_TRY(payments.Transact([&] { return OpenAccounts(payments); }));
  return orders.Transact([&] { return PlaceOrders(orders); });
}

Status Pay(Database& payments, int64_t order) {
  const int64_t cents = PriceOf(order);
  return payments.Transact([&]() -> Status {
    SETTLE_TRY(payments.Execute("UPDATE accounts SET balance = balance - ? WHERE id = ?",
                                {cents, order % kCustomers}));
    SETTLE_TRY(payments.Execute("INSERT INTO payments VALUES (?, ?)", {order, cents}));
    SETTLE_TRY(payments.Execute("INSERT INTO settle_outbox (topic, body) VALUES ('paid', ?)",
                                {fmt::format(R"({{"order":{},"cents":{}}})", order, cents)}));
    return {};
  });
}

Status MarkPaid(Database& orders, int64_t order, int64_t cents) {
  SETTLE_ASSIGN(const uint64_t changed,
                orders.Execute("UPDATE orders SET paid = paid + ? WHERE id = ? AND NOT frozen",
                               {cents, order}));
  return changed == 1 ? Status() : Fail(Code::kForbidden, "order {} is frozen", order);
}

Status Unfreeze(Database& orders, int64_t order) {
  SETTLE_TRY(orders.Execute("UPDATE orders SET frozen = 0 WHERE id = ?", {order}));
  return {};
}

Result<int64_t> CountPaidOrders(Database& orders) {
  return QueryNumber(orders, "SELECT count(*) FROM orders WHERE paid > 0");
}

Result<Audit> AuditBooks(Database& payments, Database& orders) {
  SETTLE_ASSIGN(const auto made, payments.Query("SELECT order_id, cents FROM payments ORDER BY 1"));
  SETTLE_ASSIGN(const auto paid,
                orders.Query("SELECT id, paid FROM orders WHERE paid > 0 ORDER BY 1"));
  SETTLE_ASSIGN(const int64_t left, QueryNumber(payments, "SELECT sum(balance) FROM accounts"));
  SETTLE_ASSIGN(const int64_t credited, QueryNumber(orders, "SELECT sum(paid) FROM orders"));
  const int64_t debited = (kCustomers * kOpeningBalance) - left;
  return Audit{.payments = std::ssize(made),
               .debited = debited,
               .paid_orders = std::ssize(paid),
               .credited = credited,
               .agrees = made == paid && debited == credited};
}

}  // namespace settle::demo
