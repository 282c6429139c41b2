#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "broker/sources.h"
#include "outbox/config.h"
#include "outbox/reader.h"
#include "wire/properties.h"

namespace settle::outbox {

// What a table's rows mean, and how they are finished. Its connection must outlive it.
class Table {
 public:
  explicit Table(Reader reader) : reader_(std::move(reader)) {}
  virtual ~Table() = default;

  Reader& reader() { return reader_; }
  [[nodiscard]] const Reader& reader() const { return reader_; }

  // Tells this row from every other that has had, or will have, its key in the table. Nothing if
  // that takes the whole row, and it is `cut`.
  [[nodiscard]] virtual std::optional<std::string> IdOf(sql::Row row, bool cut) const = 0;

  // Fills in all but the id, the label and the ordering key; or says what is wrong with the row.
  virtual Status Compose(sql::Row row, broker::SourceRow& message) const = 0;

  [[nodiscard]] virtual std::optional<WallTime> CreatedAt(sql::Row /*row*/) const { return {}; }

  // Leaves alone a row that has gone, or been replaced. Repeating it is harmless.
  virtual Status Apply(std::span<const broker::WriteBack> write_backs) = 0;

  // Fails if no row could be written to.
  virtual Status CheckWritable() = 0;

  // Names the row that has this id, for a person.
  [[nodiscard]] virtual std::string LabelOf(std::string_view id) const = 0;

 private:
  Reader reader_;
};

inline Status AddColumn(std::string& properties, std::string_view name, const sql::Cell& cell) {
  return cell.text.empty() ? Status() : wire::AddUsersProperty(properties, name, cell.text);
}

constexpr std::string_view kOwnTable = "settle_outbox";

// Each fails unless the table has the columns, and this connection may write to it.
Result<std::unique_ptr<Table>> OpenOwnTable(sql::Connection& connection);
Result<std::unique_ptr<Table>> OpenAdoptedTable(sql::Connection& connection,
                                                const Adoption& adoption);

}  // namespace settle::outbox
