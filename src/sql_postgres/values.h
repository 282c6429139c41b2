#pragma once

#include <libpq-fe.h>

#include <span>
#include <string>
#include <vector>

#include "sql/connection.h"

// Statements, parameters and results in libpq's forms.
namespace settle::sql::postgres {

// With $1, $2 and so on for each `?` outside quotes.
std::string NumberPlaceholders(std::string_view statement);

// Reused from one statement to the next, so that it seldom allocates.
struct Parameters {
  Status Assign(std::span<const Value> given);

  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;
  std::vector<std::string> copies;
};

// Whether VisitRows() could read these columns in binary, which spares bytes their hex digits.
bool SuitsBinary(const PGresult* result);

void VisitRows(const PGresult* result, const RowVisitor& visit);

}  // namespace settle::sql::postgres
