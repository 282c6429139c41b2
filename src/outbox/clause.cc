#include "outbox/clause.h"

#include <bit>

namespace settle::outbox {

Clause& Clause::operator<<(std::string_view sql) {
  text_ += sql;
  return *this;
}

Clause& Clause::operator<<(const Datum& parameter) {
  parameters_.push_back(ValueOf(parameter));
  return *this << "?";
}

// Lengths are rounded up, by repeating the last, so that few statements need preparing.
Clause& Clause::operator<<(std::span<const Datum> parameters) {
  const size_t count = std::bit_ceil(parameters.size());
  const size_t end = parameters_.size() + count;
  for (const Datum& parameter : parameters) parameters_.push_back(ValueOf(parameter));
  parameters_.resize(end, ValueOf(parameters.back()));
  return *this << "(" << sql::Placeholders(count) << ")";
}

// PostgreSQL reads text as the column's type. The others would compare a number with text roughly,
// or not at all.
sql::Value Clause::ValueOf(const Datum& datum) const {
  using enum sql::Kind;
  if (datum.kind == kBytes) return sql::Bytes{datum.text};
  if (connection_.dialect() != sql::Dialect::kPostgres && datum.kind != kText) {
    if (const auto number = ParseNumber<int64_t>(datum.text)) return *number;
  }
  return datum.text;
}

}  // namespace settle::outbox
