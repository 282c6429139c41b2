#include "outbox/reader.h"

#include <algorithm>
#include <array>

#include "base/units.h"

namespace settle::outbox {
namespace {

constexpr std::array<size_t, 5> kWidths = {Reader::kNarrowest, 16 * kKiB, 128 * kKiB, 1 * kMiB,
                                           Reader::kWidest};
constexpr size_t kPageBytes = 8 * kMiB;  // For each column.

std::string Shortened(sql::Dialect dialect, const std::string& column, sql::Kind kind,
                      size_t width) {
  using enum sql::Kind;
  if (column == "NULL" || kind == kInteger || kind == kDecimal || kind == kBoolean) return column;
  switch (dialect) {
    case sql::Dialect::kSqlite:  // It gives one row at a time, and can measure only a blob unread.
      return fmt::format(
          "CASE WHEN typeof({0}) <> 'blob' THEN {0} WHEN length({0}) < {1} THEN {0} "
          "ELSE zeroblob({1}) END",
          column, Reader::kWidest);
    case sql::Dialect::kPostgres:
      if (kind == kJson || kind == kOther) {
        return fmt::format("substr(CAST({} AS TEXT), 1, {})", column, width);
      }
      return fmt::format("CASE WHEN octet_length({0}) < {1} THEN {0} ELSE substr({0}, 1, {1}) END",
                         column, width);
    case sql::Dialect::kMysql:
      return fmt::format("LEFT({}, {})", column, width);
  }
  return column;
}

}  // namespace

Result<Reader> Reader::Open(sql::Connection& connection, Layout layout) {
  std::string columns = layout.id + ", " + (layout.order.empty() ? layout.id : layout.order);
  for (const auto* list : {&layout.contents, &layout.extras}) {
    for (const std::string& column : *list) columns += ", " + column;
  }
  columns += ", " + (layout.status.empty() ? "NULL" : layout.status);
  // Joined to nothing, the table gives one row of nulls that have its columns' types.
  const std::string describe =
      fmt::format("SELECT {} FROM (SELECT 1 AS settle_one) AS settle_one LEFT JOIN {} ON 1 = 0",
                  columns, layout.table);
  Reader reader(connection, std::move(layout));
  SETTLE_TRY(connection.Execute(describe, {}, [&reader](sql::Row row) {
    for (const sql::Cell& cell : row) reader.kinds_.push_back(cell.kind);
  }));
  reader.pending_ = reader.StatusOf(reader.layout_.pending.value_or(""));
  reader.columns_ = reader.Columns(kNarrowest);
  return reader;
}

Result<bool> Reader::Read(Range& range, const Visitor& visit) {
  const size_t width = kWidths[step_];
  const size_t limit = std::max<size_t>(1, kPageBytes / width);
  Clause select(*connection_);
  select << "SELECT " << columns_ << " FROM " << layout_.table << " WHERE ";
  if (range.status) {
    select << layout_.status << " = " << *range.status;
  } else {
    AddPending(select);
  }
  if (!range.ids.empty()) select << " AND " << layout_.id << " IN " << range.ids;
  if (range.after) AddBound(select, *range.after, ">", false);
  if (range.through) AddBound(select, *range.through, "<", true);
  if (!range.ordering_keys.empty()) {
    select << " AND " << layout_.contents[0] << " IN " << range.ordering_keys;
  }
  select << OrderBy("") << " LIMIT " << std::to_string(limit);
  if (!range.ids.empty() && connection_->dialect() != sql::Dialect::kSqlite)
    select << " FOR UPDATE";

  std::optional<Place> last;
  size_t count = 0;
  size_t longest = 0;
  bool too_narrow = false;
  SETTLE_TRY(select.Run([&](sql::Row row) {
    if (too_narrow) return;
    size_t longest_here = 0;
    for (const sql::Cell& cell : row) longest_here = std::max(longest_here, cell.text.size());
    too_narrow = !visit(row, longest_here >= width && width < kWidest);
    if (too_narrow) return;
    if (longest_here < width) longest = std::max(longest, longest_here);
    Note(row, last);
    ++count;
  }));
  if (last) range.after = std::move(last);
  Adapt(too_narrow, longest);
  return too_narrow || count == limit;
}

Result<std::optional<Place>> Reader::Last() {
  const std::string& order = layout_.order.empty() ? layout_.id : layout_.order;
  std::optional<Place> last;
  SETTLE_TRY(connection_->Execute(
      fmt::format("SELECT {0}, {1} FROM {2} WHERE {0} IS NOT NULL AND {1} IS NOT NULL{3} LIMIT 1",
                  layout_.id, order, layout_.table, OrderBy(" DESC")),
      {}, [&](sql::Row row) { Note(row, last); }));
  return last;
}

Status Reader::CheckForNulls() {
  for (const std::string& column : {layout_.id, layout_.order}) {
    if (column.empty()) continue;
    Clause select(*connection_);
    AddPending(select << "SELECT 1 FROM " << layout_.table << " WHERE " << column
                      << " IS NULL AND ");
    bool found = false;
    SETTLE_TRY((select << " LIMIT 1").Run([&found](sql::Row) { found = true; }));
    if (found) return Fail(Code::kBadMessage, "a row cannot be sent while its {} is NULL", column);
  }
  return {};
}

std::string Reader::Columns(size_t width) const {
  // Named afresh, or ORDER BY might mean one of these.
  std::string columns = layout_.id + ", " + (layout_.order.empty() ? "NULL" : layout_.order);
  for (size_t cell = kOrderingKeyCell; const std::string& column : layout_.contents) {
    columns += fmt::format(", {} AS settle_{}",
                           Shortened(connection_->dialect(), column, kinds_[cell], width), cell);
    ++cell;
  }
  for (const std::string& column : layout_.extras) columns += ", " + column;
  return columns;
}

std::string Reader::OrderBy(std::string_view direction) const {
  if (layout_.order.empty()) return fmt::format(" ORDER BY {}{}", layout_.id, direction);
  return fmt::format(" ORDER BY {0}{2}, {1}{2}", layout_.order, layout_.id, direction);
}

void Reader::AddPending(Clause& where) const {
  if (layout_.status.empty()) {
    where << "1 = 1";
  } else if (layout_.pending) {
    where << layout_.status << " = " << pending_;
  } else {
    where << layout_.status << " IS NULL";
  }
}

void Reader::AddBound(Clause& where, const Place& place, std::string_view side,
                      bool inclusive) const {
  where << " AND (";
  if (!layout_.order.empty()) {
    where << layout_.order << side << "=" << place.order << ") AND (" << layout_.order << side
          << place.order << " OR ";
  }
  where << layout_.id << side << (inclusive ? "=" : "") << place.id << ")";
}

void Reader::Note(sql::Row row, std::optional<Place>& into) const {
  if (!into) into.emplace();
  into->id.Assign(row[kIdCell]);
  if (!layout_.order.empty()) into->order.Assign(row[kOrderCell]);
}

// Widens at once, and narrows only when that has long been enough: each miss wastes a page.
void Reader::Adapt(bool too_narrow, size_t longest) {
  constexpr int kPatience = 8;
  narrow_pages_ = step_ > 0 && longest < kWidths[step_ - 1] ? narrow_pages_ + 1 : 0;
  if (!too_narrow && narrow_pages_ < kPatience) return;
  step_ = too_narrow ? step_ + 1 : step_ - 1;
  narrow_pages_ = 0;
  columns_ = Columns(kWidths[step_]);
}

}  // namespace settle::outbox
