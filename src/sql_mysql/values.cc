#include "sql_mysql/values.h"

#include <string>

namespace settle::sql::mysql {
namespace {

Kind KindOf(const MYSQL_FIELD& field) {
  constexpr unsigned kBinaryCharacterSet = 63;
  MARIADB_CONST_STRING format{};
  mariadb_field_attr(&format, &field, MARIADB_FIELD_ATTR_FORMAT_NAME);
  if (std::string_view(format.str, format.length) == "json") return Kind::kJson;
  switch (field.type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_LONGLONG:
      return Kind::kInteger;
    case MYSQL_TYPE_NEWDECIMAL:
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE:
      return Kind::kDecimal;
    case MYSQL_TYPE_JSON:
      return Kind::kJson;
    case MYSQL_TYPE_BIT:
      return field.length == 1 ? Kind::kBoolean : Kind::kBytes;
    case MYSQL_TYPE_STRING:
    case MYSQL_TYPE_VAR_STRING:
    case MYSQL_TYPE_TINY_BLOB:
    case MYSQL_TYPE_BLOB:
    case MYSQL_TYPE_MEDIUM_BLOB:
    case MYSQL_TYPE_LONG_BLOB:
      return field.charsetnr == kBinaryCharacterSet ? Kind::kBytes : Kind::kText;
    default:
      return Kind::kOther;
  }
}

MYSQL_BIND BindingOf(enum_field_types type, const void* start, size_t size) {
  MYSQL_BIND binding{};
  binding.buffer_type = type;
  binding.buffer = const_cast<void*>(size == 0 ? "" : start);
  binding.buffer_length = size;
  return binding;
}

// Where the library puts one column of each row.
struct Slot {
  std::string buffer = std::string(512, '\0');  // Any number or time fits.
  unsigned long size = 0;
  my_bool null = 0;

  MYSQL_BIND Binding() {
    MYSQL_BIND binding = BindingOf(MYSQL_TYPE_STRING, buffer.data(), buffer.size());
    binding.length = &size;
    binding.is_null = &null;
    return binding;
  }
};

}  // namespace

void Bind(std::span<const Value> values, std::vector<MYSQL_BIND>& bindings) {
  bindings.clear();
  for (const Value& value : values) {
    if (const auto* number = std::get_if<int64_t>(&value)) {
      bindings.push_back(BindingOf(MYSQL_TYPE_LONGLONG, number, sizeof *number));
    } else if (const auto* text = std::get_if<std::string_view>(&value)) {
      bindings.push_back(BindingOf(MYSQL_TYPE_STRING, text->data(), text->size()));
    } else if (const auto* binary = std::get_if<Bytes>(&value)) {
      bindings.push_back(BindingOf(MYSQL_TYPE_BLOB, binary->bytes.data(), binary->bytes.size()));
    } else {
      bindings.push_back(BindingOf(MYSQL_TYPE_NULL, nullptr, 0));
    }
  }
}

bool VisitRows(MYSQL_STMT* statement, const RowVisitor& visit) {
  const unsigned columns = mysql_stmt_field_count(statement);
  const MYSQL_FIELD* fields = mariadb_stmt_fetch_fields(statement);
  std::vector<Slot> slots(columns);
  std::vector<MYSQL_BIND> bindings(columns);
  std::vector<Cell> cells(columns);
  for (unsigned column = 0; column < columns; ++column) {
    bindings[column] = slots[column].Binding();
    cells[column].kind = KindOf(fields[column]);
  }
  if (mysql_stmt_bind_result(statement, bindings.data()) != 0) return false;

  int code = 0;
  while ((code = mysql_stmt_fetch(statement)) == 0 || code == MYSQL_DATA_TRUNCATED) {
    for (unsigned column = 0; column < columns; ++column) {
      Slot& slot = slots[column];
      if (slot.null == 0 && slot.size > slot.buffer.size()) {
        slot.buffer.resize(slot.size);
        bindings[column] = slot.Binding();
        if (mysql_stmt_fetch_column(statement, &bindings[column], column, 0) != 0 ||
            mysql_stmt_bind_result(statement, bindings.data()) != 0) {
          return false;
        }
      }
      cells[column].null = slot.null != 0;
      cells[column].text = std::string_view(slot.buffer.data(), slot.null != 0 ? 0 : slot.size);
    }
    if (visit) visit(cells);
  }
  return code == MYSQL_NO_DATA;
}

}  // namespace settle::sql::mysql
