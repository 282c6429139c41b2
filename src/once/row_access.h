#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "settle/update.h"
#include "sql/dialect.h"

namespace settle::once {

constexpr sql::Spelling kGreatest{"max", "GREATEST", "GREATEST"};

// A piece of a statement, and the values of its parameters.
struct Clause {
  // Adds `other`, after `separator` unless either is empty.
  Clause& Add(std::string_view separator, const Clause& other);

  std::string text;
  std::vector<SqlValue> values;
};

// Reads and writes the one row that a key names. Every name is checked, then quoted; a bad one
// fails with kInvalid, which names `field`.
class RowAccess {
 public:
  static Result<RowAccess> To(Database& database, const RowKey& row);

  [[nodiscard]] sql::Dialect dialect() const;
  [[nodiscard]] const std::string& table() const { return table_; }

  [[nodiscard]] Result<std::string> Column(std::string_view field, std::string_view name) const;
  [[nodiscard]] Result<Clause> Columns(std::string_view field,
                                       const std::vector<std::string>& names) const;
  [[nodiscard]] Result<Clause> AllOf(std::string_view field,
                                     const std::vector<Condition>& conditions) const;
  // None may be to the column `guard`, which the caller sets.
  [[nodiscard]] Result<Clause> Settings(const Assignments& assignments,
                                        std::string_view guard = {}) const;

  Result<SqlRow> Read(const Clause& columns);
  // Sees the latest that has been committed, even in MySQL's snapshot.
  Result<SqlRow> LockAndRead(const Clause& columns);

  // Returns whether the row changed. Fails if several did, and leaves undoing that to the caller.
  Result<bool> Write(const Clause& settings, const Clause& condition = {});

 private:
  explicit RowAccess(Database& database) : database_(&database) {}

  Result<SqlRow> Select(const Clause& columns, std::string_view ending);
  [[nodiscard]] tl::unexpected<Error> Ambiguous() const;

  Database* database_;
  std::string table_;
  std::string key_column_;
  Clause key_;
};

}  // namespace settle::once
