#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/connection.h"

// The tables that Settle asks for in an application's database. docs/outbox.md explains them.
namespace settle::sql {

// Statements that make a table and its indexes, unless they exist.
std::vector<std::string> OutboxSchema(Dialect dialect);
std::vector<std::string> InboxSchema(Dialect dialect);

// Runs both.
Status CreateTables(Connection& connection);

// In PostgreSQL the outbox's `body` is text, so that a literal means what it says. Bytes that are
// assigned to it become \x and their hex digits, and a body of just that form stands for them.
bool IsPostgresHex(std::string_view body);

// The parameter that stores any bytes as an outbox row's `body`.
Value BodyParameter(Dialect dialect, std::string_view body);

}  // namespace settle::sql
