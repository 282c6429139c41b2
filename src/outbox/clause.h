#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/connection.h"

namespace settle::outbox {

// A value that was read, kept to be given back.
struct Datum {
  sql::Kind kind = sql::Kind::kText;
  std::string text;

  void Assign(const sql::Cell& cell) {
    kind = cell.kind;
    text = cell.text;
  }
};

// A piece of SQL with its parameters, which point into the data that it was given.
class Clause {
 public:
  explicit Clause(sql::Connection& connection) : connection_(connection) {}

  Clause& operator<<(std::string_view sql);
  Clause& operator<<(const Datum& parameter);

  // "(?, ?)". Requires: !parameters.empty().
  Clause& operator<<(std::span<const Datum> parameters);

  Result<uint64_t> Run(const sql::RowVisitor& visit = {}) {
    return connection_.Execute(text_, parameters_, visit);
  }

 private:
  [[nodiscard]] sql::Value ValueOf(const Datum& datum) const;

  sql::Connection& connection_;
  std::string text_;
  std::vector<sql::Value> parameters_;
};

}  // namespace settle::outbox
