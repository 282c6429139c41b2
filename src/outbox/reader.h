#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "outbox/clause.h"

namespace settle::outbox {

// What to select, as SQL.
struct Layout {
  std::string table;
  std::string id;
  std::string order;                  // Empty if it is the id.
  std::vector<std::string> contents;  // Of any size. The first is the ordering key, or NULL.
  std::vector<std::string> extras;    // Small.

  // A row is pending if its `status` equals `pending`, or is null if there is no `pending`.
  std::string status;  // Empty if every row is.
  std::optional<std::string> pending;
};

// A row's cells are these two, the contents, and the extras.
constexpr size_t kIdCell = 0;
constexpr size_t kOrderCell = 1;
constexpr size_t kOrderingKeyCell = 2;

// A row's place in its table's order.
struct Place {
  Datum order;
  Datum id;
};

struct Range {
  std::optional<Place> after;
  std::optional<Place> through;
  std::vector<Datum> ordering_keys;  // If any, only rows with these.
  std::vector<Datum> ids;            // If any, only these rows, and locks them.
  std::optional<Datum> status;  // If given, rows at this status, and not those that are pending.
};

// Reads a table's pending rows in order, a page at a time, in bounded memory: it has the database
// cut long values short, and asks again for fewer, longer rows if one of those is wanted.
class Reader {
 public:
  // Every value is given whole up to this size, at the least.
  static constexpr size_t kNarrowest = 2048;

  // A value of this size is too long for any message, even as hex, and may have been cut.
  static constexpr size_t kWidest = 8 * 1024 * 1024 + 3;

  // Returns whether it is done with the row. It may refuse only a row that is `cut`.
  using Visitor = std::function<bool(sql::Row row, bool cut)>;

  // Fails if the table lacks a column. `connection` must outlive the reader.
  static Result<Reader> Open(sql::Connection& connection, Layout layout);

  // Visits one page, and moves `range.after` past it. Returns whether there may be more.
  Result<bool> Read(Range& range, const Visitor& visit);

  // The place of the last row, pending or not.
  Result<std::optional<Place>> Last();

  // Fails if a pending row has a null for its id or order, which no range would take in.
  Status CheckForNulls();

  // The type of that cell's column. SQLite's are all kOther.
  [[nodiscard]] sql::Kind KindOf(size_t cell) const { return kinds_[cell]; }

  // As a value of the status column.
  [[nodiscard]] Datum StatusOf(std::string text) const { return {kinds_.back(), std::move(text)}; }

 private:
  Reader(sql::Connection& connection, Layout layout)
      : connection_(&connection), layout_(std::move(layout)) {}

  [[nodiscard]] std::string Columns(size_t width) const;
  [[nodiscard]] std::string OrderBy(std::string_view direction) const;
  void AddPending(Clause& where) const;
  void AddBound(Clause& where, const Place& place, std::string_view side, bool inclusive) const;
  void Note(sql::Row row, std::optional<Place>& into) const;
  void Adapt(bool too_narrow, size_t longest);

  sql::Connection* connection_;
  Layout layout_;
  std::vector<sql::Kind> kinds_;  // By cell, and then the status's.
  Datum pending_;
  size_t step_ = 0;  // Of the widths.
  std::string columns_;
  int narrow_pages_ = 0;
};

}  // namespace settle::outbox
