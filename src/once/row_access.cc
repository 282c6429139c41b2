#include "once/row_access.h"

#include <boost/algorithm/string/predicate.hpp>

#include <array>

#include "once/fields.h"
#include "sql/connection.h"

namespace settle::once {
namespace {

// PostgreSQL would cut a longer name short, and so might take it for another.
constexpr size_t kMaxIdentifierBytes = 63;

Clause Comparison(const std::string& column, const Condition& condition) {
  constexpr std::array kSigns{"=", "<>", "<", "<=", ">", ">="};
  if (std::holds_alternative<std::monostate>(condition.value)) {
    if (condition.is == Is::kEqual) return {column + " IS NULL"};
    if (condition.is == Is::kNotEqual) return {column + " IS NOT NULL"};
  }
  if (condition.is == Is::kNotEqual) {
    return {fmt::format("({0} <> ? OR {0} IS NULL)", column), {condition.value}};
  }
  return {fmt::format("{} {} ?", column, kSigns[static_cast<size_t>(condition.is)]),
          {condition.value}};
}

}  // namespace

Clause& Clause::Add(std::string_view separator, const Clause& other) {
  if (!text.empty() && !other.text.empty()) text += separator;
  text += other.text;
  values.insert(values.end(), other.values.begin(), other.values.end());
  return *this;
}

Result<RowAccess> RowAccess::To(Database& database, const RowKey& row) {
  std::string_view rest = row.table;
  SETTLE_TRY(CheckName("table", TakeUntil(rest, "."), kMaxIdentifierBytes));
  if (row.table.find('.') != std::string::npos) {
    SETTLE_TRY(CheckName("table", rest, kMaxIdentifierBytes));
  }
  if (row.key.empty()) return Fail(Code::kInvalid, "field 'key' must name at least one column");
  RowAccess access(database);
  access.table_ = sql::QuoteTable(access.dialect(), row.table);
  SETTLE_ASSIGN(access.key_, access.AllOf("key", row.key));
  access.key_column_ = sql::QuoteName(access.dialect(), row.key[0].column);
  return access;
}

sql::Dialect RowAccess::dialect() const { return database_->connection().dialect(); }

Result<std::string> RowAccess::Column(std::string_view field, std::string_view name) const {
  SETTLE_TRY(CheckName(field, name, kMaxIdentifierBytes));
  return sql::QuoteName(dialect(), name);
}

Result<Clause> RowAccess::Columns(std::string_view field,
                                  const std::vector<std::string>& names) const {
  Clause list;
  for (const std::string& name : names) {
    SETTLE_ASSIGN(const std::string column, Column(field, name));
    list.Add(", ", {column});
  }
  return list;
}

Result<Clause> RowAccess::AllOf(std::string_view field,
                                const std::vector<Condition>& conditions) const {
  Clause all;
  for (const Condition& condition : conditions) {
    SETTLE_ASSIGN(const std::string column, Column(field, condition.column));
    all.Add(" AND ", Comparison(column, condition));
  }
  return all;
}

Result<Clause> RowAccess::Settings(const Assignments& assignments, std::string_view guard) const {
  Clause list;
  for (const auto& [name, value, by] : assignments) {
    SETTLE_ASSIGN(const std::string column, Column("assignments", name));
    if (boost::iequals(name, guard)) {
      return Fail(Code::kInvalid, "field 'assignments' sets {}, which is set for you", column);
    }
    list.Add(", ",
             {by == By::kAdding ? fmt::format("{0} = {0} + ?", column) : column + " = ?", {value}});
  }
  return list;
}

Result<SqlRow> RowAccess::Read(const Clause& columns) { return Select(columns, ""); }

Result<SqlRow> RowAccess::LockAndRead(const Clause& columns) {
  if (dialect() != sql::Dialect::kSqlite) return Select(columns, " FOR UPDATE");
  // Any write takes SQLite's one lock, even a write of no rows.
  SETTLE_TRY(
      database_->Execute(fmt::format("UPDATE {0} SET {1} = {1} WHERE 0", table_, key_column_)));
  return Select(columns, "");
}

Result<SqlRow> RowAccess::Select(const Clause& columns, std::string_view ending) {
  Clause query{"SELECT 1"};
  query.Add(", ", columns).Add(" FROM ", {table_}).Add(" WHERE ", key_).Add(" ", {"LIMIT 2"});
  SETTLE_ASSIGN(std::vector<SqlRow> rows, database_->Query(query.text += ending, query.values));
  if (rows.empty()) return Fail(Code::kNotFound, "{} has no row with that key", table_);
  if (rows.size() > 1) return Ambiguous();
  rows[0].values.erase(rows[0].values.begin());
  return std::move(rows[0]);
}

Result<bool> RowAccess::Write(const Clause& settings, const Clause& condition) {
  Clause update{"UPDATE " + table_};
  update.Add(" SET ", settings).Add(" WHERE ", key_).Add(" AND ", condition);
  SETTLE_ASSIGN(const uint64_t changed, database_->Execute(update.text, update.values));
  if (changed > 1) return Ambiguous();
  return changed == 1;
}

tl::unexpected<Error> RowAccess::Ambiguous() const {
  return Fail(Code::kInvalid, "field 'key' matches more than one row of {}", table_);
}

}  // namespace settle::once
