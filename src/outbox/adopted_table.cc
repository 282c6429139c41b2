// A table that was there before Settle, whose rows are marked.

#include <algorithm>
#include <map>

#include "base/checksum.h"
#include "outbox/json_body.h"
#include "outbox/table.h"
#include "wire/properties.h"

namespace settle::outbox {
namespace {

enum AdoptedCell : size_t {
  kTopicCell = kOrderingKeyCell + 1,
  kTagCell,
  kKeysCell,
  kIdempotencyKeyCell,
  kBodyCell,
  kFirstFieldCell,
};

// A row's id is a fingerprint of its contents, the kind of its key, and its key.
constexpr size_t kFingerprintBytes = 16;
constexpr size_t kMostKeyBytes = broker::kMaxRowIdBytes - kFingerprintBytes - 1;

Datum KeyIn(std::string_view id) {
  return {static_cast<sql::Kind>(id[kFingerprintBytes]),
          std::string(id.substr(kFingerprintBytes + 1))};
}

// What a row's write-backs come to.
struct Outcome {
  enum class End : uint8_t { kNone, kDone, kFailed };

  End end = End::kNone;
  int32_t failures = 0;

  void Add(const broker::WriteBack& write_back) {
    using enum broker::WriteBack::Kind;
    if (write_back.kind == kSent || write_back.kind == kCalled) end = End::kDone;
    if (write_back.kind == kGaveUp || write_back.kind == kRemove) end = End::kFailed;
    if (write_back.failures > 0) failures = write_back.failures;
  }

  friend auto operator<=>(const Outcome&, const Outcome&) = default;
};

using Outcomes = std::map<std::string_view, Outcome>;  // By row.

bool Ends(const Outcomes::value_type& each) { return each.second.end != Outcome::End::kNone; }

class AdoptedTable final : public Table {
 public:
  AdoptedTable(Reader reader, sql::Connection& connection, Adoption adoption)
      : Table(std::move(reader)), connection_(connection), adoption_(std::move(adoption)) {}

  [[nodiscard]] std::optional<std::string> IdOf(sql::Row row, bool cut) const override {
    if (cut) return std::nullopt;
    std::array<uint64_t, 2> fingerprint{};
    for (const sql::Cell& cell : row.subspan(kOrderingKeyCell)) {
      fingerprint = Hash128(cell.text, fingerprint[0] + (cell.null ? 1 : 0));
    }
    std::string id(reinterpret_cast<const char*>(fingerprint.data()), kFingerprintBytes);
    id += static_cast<char>(row[kIdCell].kind);
    return id.append(row[kIdCell].text.substr(0, kMostKeyBytes));
  }

  Status Compose(sql::Row row, broker::SourceRow& message) const override {
    namespace property = wire::property;
    message.topic = adoption_.topic + adoption_.topic_prefix + std::string(row[kTopicCell].text);
    std::ranges::replace(message.topic, '.', '_');
    if (row[kIdCell].null || row[kIdCell].text.size() > kMostKeyBytes) {
      return Fail(Code::kBadMessage, "its id is NULL, or over {} bytes", kMostKeyBytes);
    }
    if (adoption_.topic.empty() && row[kTopicCell].text.empty()) {
      return Fail(Code::kBadMessage, "its {} is empty", adoption_.topic_column);
    }

    for (const auto& [name, cell] : {std::pair(property::kTag, kTagCell),
                                     {property::kKeys, kKeysCell},
                                     {property::kIdempotencyKey, kIdempotencyKeyCell}}) {
      SETTLE_TRY(AddColumn(message.properties, name, row[cell]));
    }
    if (!adoption_.fields.empty() || reader().KindOf(kBodyCell) == sql::Kind::kJson) {
      wire::AppendProperty(message.properties, property::kContentType, "application/json");
    }
    SETTLE_ASSIGN(message.body, BodyOf(row));
    return {};
  }

  Status Apply(std::span<const broker::WriteBack> write_backs) override {
    Outcomes outcomes;
    for (const broker::WriteBack& write_back : write_backs) {
      if (CouldBeHere(write_back.row)) outcomes[write_back.row].Add(write_back);
    }
    std::erase_if(outcomes,
                  [this](const auto& each) { return !Ends(each) && !Counts(each.second); });
    if (outcomes.empty()) return {};

    return connection_.Transact([&]() -> Status {
      SETTLE_ASSIGN(Outcomes due, LockDue(outcomes));
      std::map<Outcome, std::vector<Datum>> keys;
      for (const auto& [id, outcome] : due) keys[outcome].push_back(KeyIn(id));
      for (const auto& [outcome, those] : keys) {
        SETTLE_ASSIGN(const uint64_t written, Write(outcome, those));
        if (written != those.size()) {
          return Fail(Code::kUnsupported, "marking {} rows changed {}: is {} unique?", those.size(),
                      written, Name(adoption_.id_column));
        }
      }
      // Each failure would otherwise make a new row of it, and so another message.
      std::erase_if(due, Ends);
      SETTLE_ASSIGN(const Outcomes after, LockUnchanged(due));
      if (after.size() == due.size()) return {};
      return Fail(Code::kUnsupported,
                  "a column that is sent changes with each update; leave it out");
    });
  }

  Status CheckWritable() override {
    SETTLE_TRY(Write({Outcome::End::kDone, 1}, {}));
    return {};
  }

  [[nodiscard]] std::string LabelOf(std::string_view id) const override {
    return "id " + Quoted(KeyIn(id).text);
  }

 private:
  // Writes to the rows with these keys; with none, only finds out whether it may.
  Result<uint64_t> Write(const Outcome& outcome, std::span<const Datum> keys) {
    const std::string table = sql::QuoteTable(connection_.dialect(), adoption_.table);
    const bool ends = outcome.end != Outcome::End::kNone;
    const Datum status =
        reader().StatusOf(outcome.end == Outcome::End::kDone ? adoption_.done : adoption_.failed);
    const Datum failures{sql::Kind::kInteger, std::to_string(outcome.failures)};
    Clause write(connection_);
    if (ends && adoption_.deletes) {
      write << "DELETE FROM " << table;
    } else {
      std::string_view lead = " SET ";
      const auto set = [&](const std::string& column) -> Clause& {
        return write << std::exchange(lead, ", ") << Name(column) << " = ";
      };
      write << "UPDATE " << table;
      if (ends && !adoption_.status_column.empty()) set(adoption_.status_column) << status;
      if (ends && !adoption_.sent_at_column.empty()) {
        set(adoption_.sent_at_column) << "CURRENT_TIMESTAMP";
      }
      if (Counts(outcome)) set(adoption_.failures_column) << failures;
    }
    if (keys.empty()) return (write << " WHERE 1 = 0").Run();
    return (write << " WHERE " << Name(adoption_.id_column) << " IN " << keys).Run();
  }

  [[nodiscard]] std::string Name(const std::string& column) const {
    return sql::QuoteName(connection_.dialect(), column);
  }

  [[nodiscard]] bool Counts(const Outcome& outcome) const {
    return outcome.failures > 0 && !adoption_.failures_column.empty();
  }

  // It may date from when this source was another table.
  [[nodiscard]] bool CouldBeHere(std::string_view id) const {
    return id.size() > kFingerprintBytes && (connection_.dialect() == sql::Dialect::kSqlite ||
                                             KeyIn(id).kind == reader().KindOf(kIdCell));
  }

  // A status that someone else has set stands. Only a success can follow a failure.
  Result<Outcomes> LockDue(Outcomes outcomes) {
    SETTLE_ASSIGN(Outcomes due, LockUnchanged(outcomes));
    if (adoption_.status_column.empty()) return due;
    std::erase_if(outcomes, [&due](const auto& each) {
      return each.second.end != Outcome::End::kDone || due.contains(each.first);
    });
    SETTLE_ASSIGN(Outcomes failed, LockUnchanged(outcomes, reader().StatusOf(adoption_.failed)));
    due.merge(failed);
    return due;
  }

  // Those of the outcomes whose rows are still as they were sent, and pending or else at `status`.
  Result<Outcomes> LockUnchanged(const Outcomes& outcomes, std::optional<Datum> status = {}) {
    Range range{.status = std::move(status)};
    for (const auto& [id, outcome] : outcomes) range.ids.push_back(KeyIn(id));
    Outcomes unchanged;
    const auto gather = [&](sql::Row row, bool cut) {
      if (cut) return false;
      if (const auto found = outcomes.find(*IdOf(row, cut)); found != outcomes.end()) {
        unchanged.insert(*found);
      }
      return true;
    };
    for (bool more = !outcomes.empty(); more;) {
      SETTLE_ASSIGN(more, reader().Read(range, gather));
    }
    return unchanged;
  }

  [[nodiscard]] Result<std::string> BodyOf(sql::Row row) const {
    if (adoption_.fields.empty()) return std::string(row[kBodyCell].text);
    JsonBody body;
    for (size_t place = kFirstFieldCell; const Adoption::Field& field : adoption_.fields) {
      sql::Cell cell = row[place];
      if (reader().KindOf(place++) == sql::Kind::kJson) cell.kind = sql::Kind::kJson;
      SETTLE_TRY(body.Add(field.name, cell));
    }
    return std::move(body).Finish();
  }

  sql::Connection& connection_;
  Adoption adoption_;
};

Layout LayoutOf(sql::Dialect dialect, const Adoption& adoption) {
  const auto name = [dialect](const std::string& column, const char* if_unused) {
    return column.empty() ? if_unused : sql::QuoteName(dialect, column);
  };
  Layout layout{.table = sql::QuoteTable(dialect, adoption.table),
                .id = name(adoption.id_column, ""),
                .status = name(adoption.sent_at_column, "")};
  if (adoption.order_column != adoption.id_column) layout.order = name(adoption.order_column, "");
  if (!adoption.status_column.empty()) {
    layout.status = name(adoption.status_column, "");
    layout.pending = adoption.pending;
  }
  for (const std::string& column :
       {adoption.ordering_key_column, adoption.topic_column, adoption.tag_column,
        adoption.keys_column, adoption.idempotency_key_column, adoption.body_column}) {
    layout.contents.push_back(name(column, "NULL"));
  }
  for (const auto& field : adoption.fields) layout.contents.push_back(name(field.column, "NULL"));
  return layout;
}

Status CheckIdGivesOrder(sql::Connection& connection, const Adoption& adoption,
                         const Reader& reader) {
  std::optional<int64_t> is_number = reader.KindOf(kIdCell) == sql::Kind::kInteger ? 1 : 0;
  if (connection.dialect() == sql::Dialect::kSqlite) {
    SETTLE_ASSIGN(
        is_number,
        connection.QueryInteger(
            "SELECT type LIKE '%INT%' FROM pragma_table_info(?) WHERE name = ? COLLATE NOCASE",
            {adoption.table, adoption.id_column}));
  }
  if (is_number != 0) return {};
  return Fail(sql::kRefused,
              "{} is not a whole number, so ordering_key_column needs an order_column",
              Quoted(adoption.id_column));
}

}  // namespace

Result<std::unique_ptr<Table>> OpenAdoptedTable(sql::Connection& connection,
                                                const Adoption& adoption) {
  SETTLE_ASSIGN(Reader reader, Reader::Open(connection, LayoutOf(connection.dialect(), adoption)));
  if (!adoption.ordering_key_column.empty() && adoption.order_column.empty()) {
    SETTLE_TRY(CheckIdGivesOrder(connection, adoption, reader));
  }
  auto table = std::make_unique<AdoptedTable>(std::move(reader), connection, adoption);
  SETTLE_TRY(table->CheckWritable());
  return table;
}

}  // namespace settle::outbox
