#include "sql_postgres/values.h"

#include <fmt/format.h>

#include <memory>

namespace settle::sql::postgres {
namespace {

// From the catalog pg_type, where they never change.
enum Type : Oid {
  kInferred = 0,
  kBool = 16,
  kBytea = 17,
  kInt8 = 20,
  kInt2 = 21,
  kInt4 = 23,
  kText = 25,
  kJson = 114,
  kFloat4 = 700,
  kFloat8 = 701,
  kChar = 1042,
  kVarchar = 1043,
  kNumeric = 1700,
  kJsonb = 3802,
};

Kind KindOf(Oid type) {
  if (type == kInt2 || type == kInt4 || type == kInt8) return Kind::kInteger;
  if (type == kText || type == kChar || type == kVarchar) return Kind::kText;
  if (type == kFloat4 || type == kFloat8 || type == kNumeric) return Kind::kDecimal;
  if (type == kJson || type == kJsonb) return Kind::kJson;
  if (type == kBool) return Kind::kBoolean;
  return type == kBytea ? Kind::kBytes : Kind::kOther;
}

std::string_view DigitsOf(std::string_view big_endian, std::string& into) {
  uint64_t number = static_cast<signed char>(big_endian[0]) < 0 ? ~uint64_t{0} : 0;
  for (const char byte : big_endian) number = number << 8 | static_cast<uint8_t>(byte);
  const fmt::format_int digits(static_cast<int64_t>(number));
  return into.assign(digits.data(), digits.size());
}

std::string_view Unescape(const char* text, std::string& into) {
  size_t size = 0;
  const std::unique_ptr<unsigned char, decltype(&PQfreemem)> bytes(
      PQunescapeBytea(reinterpret_cast<const unsigned char*>(text), &size), PQfreemem);
  return into.assign(reinterpret_cast<const char*>(bytes.get()), size);
}

}  // namespace

std::string NumberPlaceholders(std::string_view statement) {
  std::string numbered;
  char open_quote = 0;
  int count = 0;
  for (const char letter : statement) {
    if (open_quote == 0 && letter == '?') {
      numbered += fmt::format("${}", ++count);
      continue;
    }
    if (letter == open_quote) {
      open_quote = 0;
    } else if (open_quote == 0 && (letter == '\'' || letter == '"')) {
      open_quote = letter;
    }
    numbered += letter;
  }
  return numbered;
}

Status Parameters::Assign(std::span<const Value> given) {
  types.assign(given.size(), kInferred);
  values.assign(given.size(), nullptr);
  lengths.assign(given.size(), 0);
  formats.assign(given.size(), 0);
  if (copies.size() < given.size()) copies.resize(given.size());
  for (size_t i = 0; i < given.size(); ++i) {
    if (const auto* number = std::get_if<int64_t>(&given[i])) {
      types[i] = kInt8;
      values[i] = copies[i].assign(fmt::format_int(*number).c_str()).c_str();
    } else if (const auto* text = std::get_if<std::string_view>(&given[i])) {
      if (text->find('\0') != std::string_view::npos) {
        return Fail(kRefused, "PostgreSQL's text cannot hold a zero byte, as in {}", Quoted(*text));
      }
      values[i] = copies[i].assign(*text).c_str();
    } else if (const auto* binary = std::get_if<Bytes>(&given[i])) {
      types[i] = kBytea;
      values[i] = binary->bytes.empty() ? "" : binary->bytes.data();
      lengths[i] = static_cast<int>(binary->bytes.size());
      formats[i] = 1;
    }
  }
  return {};
}

bool SuitsBinary(const PGresult* result) {
  for (int column = 0; column < PQnfields(result); ++column) {
    const Kind kind = KindOf(PQftype(result, column));
    if (kind != Kind::kInteger && kind != Kind::kText && kind != Kind::kBytes) return false;
  }
  return true;
}

void VisitRows(const PGresult* result, const RowVisitor& visit) {
  const int rows = PQntuples(result);
  const int columns = PQnfields(result);
  const bool binary = PQbinaryTuples(result) != 0;
  std::vector<Cell> cells(columns);
  std::vector<std::string> converted(columns);
  for (int column = 0; column < columns; ++column) {
    cells[column].kind = KindOf(PQftype(result, column));
  }
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      Cell& cell = cells[column];
      cell.null = PQgetisnull(result, row, column) != 0;
      cell.text = {};
      if (cell.null) continue;
      const char* start = PQgetvalue(result, row, column);
      cell.text = std::string_view(start, PQgetlength(result, row, column));
      if (binary && cell.kind == Kind::kInteger) cell.text = DigitsOf(cell.text, converted[column]);
      if (!binary && cell.kind == Kind::kBytes) cell.text = Unescape(start, converted[column]);
    }
    visit(cells);
  }
}

}  // namespace settle::sql::postgres
