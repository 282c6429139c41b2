#include "once/lock_store.h"
#include "once/pool.h"
#include "once/row_access.h"
#include "sql/connection.h"

// A row for each name. Only the database's clock is read, and each change is one statement.
namespace settle {
namespace {

Status EnsureLockTable(sql::Connection& connection) {
  constexpr std::string_view kProbe = "SELECT token FROM settle_locks WHERE 1 = 0";
  if (connection.Execute(kProbe)) return {};
  const Result<uint64_t> made = connection.Execute(
      fmt::format("CREATE TABLE IF NOT EXISTS settle_locks (name {} NOT NULL PRIMARY KEY, "
                  "secret VARCHAR(32) NOT NULL, token BIGINT NOT NULL, expires_at BIGINT NOT NULL)",
                  sql::Spelling{"BLOB", "BYTEA", "VARBINARY(255)"}[connection.dialect()]));
  // In PostgreSQL, the second of two that make it at once fails.
  if (made || connection.Execute(kProbe)) return {};
  return Fail(made.error().code == sql::kRefused ? Code::kInvalid : Code::kUnavailable,
              "cannot make the table settle_locks: {}", made.error().message);
}

class SqlLease final : public once::Lease {
 public:
  SqlLease(once::Pool<Database>& pool, once::LockRequest request)
      : pool_(pool), request_(std::move(request)) {}

  Result<Grant> Take(Duration /*wait*/) override {
    SETTLE_ASSIGN(const int64_t token, Use([this](sql::Connection& c) { return TakeOn(c); }));
    if (token == 0) return once::HeldByAnother();
    return Grant{token, request_.options.ttl};
  }

  // Always changes the row, or MySQL might not count it.
  Status Renew() override {
    return ChangeAsHolder("expires_at = {max}({now} + ?, expires_at + 1)", request_.options.ttl);
  }

  Status Release(Duration linger) override {
    return ChangeAsHolder("expires_at = {now} + ?, secret = ''", linger);
  }

 private:
  // Gives the token, or 0 if another has the lock.
  Result<int64_t> TakeOn(sql::Connection& connection) const {
    const sql::Bytes name{request_.name};
    const std::string_view secret = request_.secret;
    const int64_t ttl = request_.options.ttl.count();
    const std::string_view clock = sql::NowMillis(connection.dialect());

    int64_t now = 0;
    std::optional<int64_t> last_token;
    bool held = false;
    bool ours = false;
    SETTLE_TRY(connection.Execute(
        fmt::format("SELECT {}, token, expires_at, CASE WHEN secret = ? THEN 1 END "
                    "FROM (SELECT 1) AS one LEFT JOIN settle_locks ON name = ?",
                    clock),
        {secret, name}, [&](sql::Row row) {
          now = row[0].Integer().value_or(0);
          last_token = row[1].Integer();
          held = row[2].Integer() > now;
          ours = !row[3].null;
        }));
    if (held) return ours ? *last_token : 0;

    // With the clock in it, a token grows even if the row was deleted or restored.
    const int64_t token = std::max(last_token.value_or(0) + 1, now * 1000);
    const Result<uint64_t> taken =
        last_token
            ? connection.Execute(
                  fmt::format("UPDATE settle_locks SET secret = ?, token = ?, expires_at = {0} + ? "
                              "WHERE name = ? AND token = ? AND expires_at <= {0}",
                              clock),
                  {secret, token, ttl, name, *last_token})
            : connection.Execute(
                  fmt::format("INSERT INTO settle_locks (secret, token, expires_at, name) "
                              "VALUES (?, ?, {} + ?, ?)",
                              clock),
                  {secret, token, ttl, name});
    if (!taken && taken.error().code != sql::kDuplicate) return Fail(taken.error());
    return taken == 1U ? token : 0;
  }

  Status ChangeAsHolder(std::string_view change, Duration time) {
    const auto update = [&](sql::Connection& connection) {
      const sql::Dialect dialect = connection.dialect();
      return connection.Execute(
          fmt::format(fmt::runtime("UPDATE settle_locks SET " + std::string(change) +
                                   " WHERE name = ? AND secret = ? AND expires_at > {now}"),
                      fmt::arg("now", sql::NowMillis(dialect)),
                      fmt::arg("max", once::kGreatest[dialect])),
          {time.count(), sql::Bytes{request_.name}, std::string_view(request_.secret)});
    };
    SETTLE_ASSIGN(const uint64_t changed, Use(update));
    return changed == 1 ? Status() : once::NotHeld();
  }

  template <typename Work>
  std::invoke_result_t<Work, sql::Connection&> Use(Work work) {
    return pool_.Use([&](Database& database) {
      auto result = work(database.connection());
      if (!result && result.error().code == sql::kContended)
        result.error().code = Code::kUnavailable;
      return result;
    });
  }

  once::Pool<Database>& pool_;
  const once::LockRequest request_;
};

class SqlStore final : public once::LockStore {
 public:
  explicit SqlStore(std::function<Result<Database>()> connect) : connect_(std::move(connect)) {}

  std::unique_ptr<once::Lease> NewLease(once::LockRequest request) override {
    return std::make_unique<SqlLease>(pool_, std::move(request));
  }

 private:
  Result<std::unique_ptr<Database>> Connect() const {
    if (!connect_) return Fail(Code::kInvalid, "field 'connect' is empty");
    SETTLE_ASSIGN(Database database, connect_());
    if (database.connection().InTransaction()) {
      return Fail(Code::kInvalid, "field 'connect' must give a connection in autocommit");
    }
    SETTLE_TRY(EnsureLockTable(database.connection()));
    return std::make_unique<Database>(std::move(database));
  }

  const std::function<Result<Database>()> connect_;
  once::Pool<Database> pool_{[this] { return Connect(); }};
};

}  // namespace

LockClient SqlLocks(std::function<Result<Database>()> connect) {
  return LockClient(std::make_unique<SqlStore>(std::move(connect)));
}

}  // namespace settle
