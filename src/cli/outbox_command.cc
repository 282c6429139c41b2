#include <iostream>
#include <memory>

#include "cli/commands.h"
#include "cli/values.h"
#include "sql/schema.h"

namespace settle::cli {
namespace {

Command SchemaCommand() {
  const auto dialect = std::make_shared<sql::Dialect>();
  const auto read = [dialect](std::string_view text) -> Status {
    if (!sql::DialectNamed(text)) return MustBe(text, "sqlite, postgres or mysql");
    *dialect = *sql::DialectNamed(text);
    return {};
  };
  return {.name = "schema",
          .summary = "Print the SQL that makes settle_outbox and settle_inbox",
          .footer = "Examples:\n  settle outbox schema postgres | psql payments",
          .arguments = {{"DATABASE", "sqlite, postgres or mysql, which is also for MariaDB", read}},
          .run = [dialect]() -> Status {
            for (const auto schema : {sql::OutboxSchema, sql::InboxSchema}) {
              for (const std::string& statement : schema(*dialect)) std::cout << statement << ";\n";
            }
            if (!std::cout.flush()) return Fail(Code::kIo, "cannot write to standard output");
            return {};
          }};
}

}  // namespace

Command OutboxCommand() {
  return {.name = "outbox",
          .summary = "Print the outbox's tables, or see how its relays are doing",
          .subcommands = {SchemaCommand()}};
}

}  // namespace settle::cli
