#include "once/timestamps.h"

namespace settle::once {
namespace {

// Smaller numbers are times before 1973, or more likely seconds.
constexpr int64_t kLeastLikelyMillis = 100'000'000'000;

int64_t TickMicros(int64_t precision) {
  int64_t micros = 1;
  for (; precision < 6; ++precision) micros *= 10;
  return micros;
}

}  // namespace

Clause PrecisionOf(const RowAccess& row, std::string_view column) {
  constexpr sql::Spelling kPrecision{
      .sqlite = "CASE WHEN julianday({0}) IS NOT NULL THEN 3 END",
      .postgres =
          "(SELECT CASE atttypmod WHEN -1 THEN 6 ELSE atttypmod END FROM pg_attribute "
          "WHERE attrelid = {1}.tableoid AND attname = ? "
          "AND atttypid IN ('timestamp'::regtype, 'timestamptz'::regtype))",
      .mysql =
          "CASE WHEN CAST({0} AS CHAR) LIKE '____-__-__ __:__:__%' "
          "THEN GREATEST(CHAR_LENGTH(CAST({0} AS CHAR)) - 20, 0) END"};
  Clause clause{fmt::format(fmt::runtime(kPrecision[row.dialect()]),
                            sql::QuoteName(row.dialect(), column), row.table())};
  if (row.dialect() == sql::Dialect::kPostgres) clause.values.emplace_back(std::string(column));
  return clause;
}

Result<Clause> Advance(const RowAccess& row, std::string_view column, const SqlValue& old,
                       std::optional<int64_t> precision) {
  const sql::Dialect dialect = row.dialect();
  const std::string name = sql::QuoteName(dialect, column);
  const auto* millis = std::get_if<int64_t>(&old);
  if (millis != nullptr && (*millis == 0 || *millis >= kLeastLikelyMillis)) {
    return Clause{
        fmt::format("{0} = {1}({2}, {0} + 1)", name, kGreatest[dialect], sql::NowMillis(dialect))};
  }
  const auto* text = std::get_if<std::string>(&old);
  if (text == nullptr || !precision) {
    return Fail(Code::kInvalid,
                "field 'column' names {}, which holds neither a timestamp nor milliseconds", name);
  }
  if (dialect == sql::Dialect::kSqlite) {
    const std::string form =
        fmt::format("%Y-%m-%d{}%H:%M:%f{}", text->find('T') == std::string::npos ? " " : "T",
                    text->ends_with('Z') ? "Z" : "");
    return Clause{
        fmt::format("{0} = max(strftime(?, 'now'), strftime(?, {0}, '+0.001 seconds'))", name),
        {form, form}};
  }
  constexpr sql::Spelling kAdvance{
      .postgres = "{0} = GREATEST(clock_timestamp(), {0} + ? * INTERVAL '1 microsecond')",
      .mysql = "{0} = GREATEST(NOW(6), {0} + INTERVAL ? MICROSECOND)"};
  return Clause{fmt::format(fmt::runtime(kAdvance[dialect]), name), {TickMicros(*precision)}};
}

}  // namespace settle::once
