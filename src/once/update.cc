#include "settle/update.h"

#include "once/backoff.h"
#include "once/row_access.h"
#include "once/timestamps.h"
#include "sql/connection.h"

namespace settle {
namespace {

using once::Clause;
using once::RowAccess;

constexpr int kMostAttempts = 1000;
constexpr int kFencedAttempts = 20;

// Repeats attempt(is_first) until it gives true. In the caller's transaction kBusy is final, since
// only the caller can start that again.
Status Persevere(Database& database, int attempts,
                 const std::function<Result<bool>(bool)>& attempt) {
  if (attempts < 1 || attempts > kMostAttempts) {
    return Fail(Code::kInvalid, "field 'attempts' is {}; it must be from 1 to {}", attempts,
                kMostAttempts);
  }
  const bool in_transaction = database.connection().InTransaction();
  once::Backoff backoff;
  for (int made = 1;; ++made) {
    const Result<bool> done = attempt(made == 1);
    if (done == true) return {};
    if (!done && (done.error().code != Code::kBusy || in_transaction || made == attempts)) {
      return Fail(done.error());
    }
    if (made == attempts) {
      return Fail(Code::kBusy, "another changed the row first, in each of {} attempts", attempts);
    }
    backoff.Pause();
  }
}

// Writes `settings` unless the row is no longer as `seen`, and returns whether it did.
using WriteBack = std::function<Result<bool>(const SqlRow& seen, Clause settings)>;

// `columns` are those for `change`, of which there are `shown`, and then any for `write_back`.
struct Optimist {
  Status Run(const WriteBack& write_back, int attempts) const {
    // A plain read would show MySQL's snapshot again, for ever.
    const bool has_snapshot =
        row.dialect() == sql::Dialect::kMysql && database.connection().InTransaction();
    return Persevere(database, attempts, [&](bool is_first) -> Result<bool> {
      SETTLE_ASSIGN(const SqlRow seen,
                    has_snapshot && !is_first ? row.LockAndRead(columns) : row.Read(columns));
      SqlRow view = seen;
      view.values.resize(shown);
      SETTLE_ASSIGN(const Assignments assignments, change(view));
      if (assignments.empty()) return true;
      SETTLE_ASSIGN(Clause settings, row.Settings(assignments, guard));
      return write_back(seen, std::move(settings));
    });
  }

  Database& database;
  RowAccess& row;
  const Clause& columns;
  size_t shown;
  std::string_view guard;
  const Change& change;
};

Status WriteIf(Database& database, RowAccess& row, const Clause& condition, const Clause& settings,
               int attempts, const Error& unmet) {
  const auto write = [&]() -> Status {
    SETTLE_ASSIGN(const bool changed, row.Write(settings, condition));
    if (changed) return {};
    // No such row, or unmet, or, in MySQL, just as it should be already. Under a lock it is clear.
    SETTLE_ASSIGN(const SqlRow met, row.LockAndRead({"CASE WHEN " + condition.text + " THEN 1 END",
                                                     condition.values}));
    if (met.Integer(0) != 1) return Fail(unmet);
    SETTLE_TRY(row.Write(settings));
    return {};
  };
  return Persevere(database, attempts,
                   [&](bool) { return database.Transact(write).map([] { return true; }); });
}

Status CheckChange(const Change& change) {
  return change ? Status() : Fail(Code::kInvalid, "field 'change' is empty");
}

}  // namespace

Status UpdateByVersion(Database& database, const RowKey& row, const std::vector<std::string>& read,
                       const Change& change, std::string_view column, int attempts) {
  SETTLE_TRY(CheckChange(change));
  SETTLE_ASSIGN(RowAccess access, RowAccess::To(database, row));
  SETTLE_ASSIGN(const std::string version, access.Column("column", column));
  SETTLE_ASSIGN(Clause columns, access.Columns("read", read));
  columns.Add(", ", {version});
  const auto write_back = [&](const SqlRow& seen, Clause settings) -> Result<bool> {
    const std::optional<int64_t> old = seen.Integer(read.size());
    if (!old) return Fail(Code::kInvalid, "field 'column' names {}, which is no integer", version);
    return access.Write(settings.Add(", ", {fmt::format("{0} = {0} + 1", version)}),
                        {version + " = ?", {*old}});
  };
  return Optimist{database, access, columns, read.size(), column, change}.Run(write_back, attempts);
}

Status UpdateByTimestamp(Database& database, const RowKey& row,
                         const std::vector<std::string>& read, const Change& change,
                         std::string_view column, int attempts) {
  SETTLE_TRY(CheckChange(change));
  SETTLE_ASSIGN(RowAccess access, RowAccess::To(database, row));
  SETTLE_ASSIGN(const std::string timestamp, access.Column("column", column));
  SETTLE_ASSIGN(Clause columns, access.Columns("read", read));
  columns.Add(", ", {timestamp}).Add(", ", once::PrecisionOf(access, column));
  // Compared here and not in SQL, where a collation or a time zone can make two values equal.
  const auto write_back = [&](const SqlRow& seen, Clause settings) -> Result<bool> {
    SETTLE_ASSIGN(const Clause advance, once::Advance(access, column, seen.values[read.size()],
                                                      seen.Integer(read.size() + 1)));
    bool unchanged = false;
    const Status checked = database.Transact([&]() -> Status {
      SETTLE_ASSIGN(const SqlRow latest, access.LockAndRead(columns));
      unchanged = latest == seen;
      if (unchanged) SETTLE_TRY(access.Write(settings.Add(", ", advance)));
      return {};
    });
    SETTLE_TRY(checked);
    return unchanged;
  };
  return Optimist{database, access, columns, read.size(), column, change}.Run(write_back, attempts);
}

Status UpdateIf(Database& database, const RowKey& row, const std::vector<Condition>& preconditions,
                const Assignments& assignments, int attempts) {
  if (preconditions.empty()) return Fail(Code::kInvalid, "field 'preconditions' is empty");
  if (assignments.empty()) return Fail(Code::kInvalid, "field 'assignments' is empty");
  SETTLE_ASSIGN(RowAccess access, RowAccess::To(database, row));
  SETTLE_ASSIGN(const Clause condition, access.AllOf("preconditions", preconditions));
  SETTLE_ASSIGN(const Clause settings, access.Settings(assignments));
  return WriteIf(database, access, condition, settings, attempts,
                 {Code::kConflict, "the row does not meet " + condition.text});
}

Status UpdateLocked(Database& database, const RowKey& row, const std::vector<std::string>& read,
                    const Change& change) {
  SETTLE_TRY(CheckChange(change));
  SETTLE_ASSIGN(RowAccess access, RowAccess::To(database, row));
  SETTLE_ASSIGN(const Clause columns, access.Columns("read", read));
  return database.Transact([&]() -> Status {
    SETTLE_ASSIGN(const SqlRow seen, access.LockAndRead(columns));
    SETTLE_ASSIGN(const Assignments assignments, change(seen));
    SETTLE_ASSIGN(const Clause settings, access.Settings(assignments));
    if (!assignments.empty()) SETTLE_TRY(access.Write(settings));
    return {};
  });
}

Status FencedWrite(Database& database, const RowKey& row, int64_t token,
                   const Assignments& assignments, std::string_view column) {
  if (token < 1) return Fail(Code::kInvalid, "field 'token' is {}; it must be positive", token);
  SETTLE_ASSIGN(RowAccess access, RowAccess::To(database, row));
  SETTLE_ASSIGN(const std::string fence, access.Column("column", column));
  SETTLE_ASSIGN(Clause settings, access.Settings(assignments, column));
  return WriteIf(database, access, {fmt::format("COALESCE({}, 0) <= ?", fence), {token}},
                 settings.Add(", ", {fence + " = ?", {token}}), kFencedAttempts,
                 {Code::kConflict, fmt::format("token {} is older than the row's", token)});
}

}  // namespace settle
