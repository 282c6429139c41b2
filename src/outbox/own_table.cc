// settle_outbox, whose rows are deleted once they are sent.

#include <boost/algorithm/hex.hpp>

#include <array>

#include "base/checksum.h"
#include "outbox/deletion.h"
#include "outbox/table.h"
#include "sql/schema.h"
#include "wire/flat_json.h"
#include "wire/properties.h"

namespace settle::outbox {
namespace {

enum OwnCell : size_t {
  kTopic = kOrderingKeyCell + 1,
  kTag,
  kMessageKeys,
  kIdempotencyKey,
  kProperties,
  kBody,
  kUid,
  kCreatedAt,
  kDeliverAt,
};

// In milliseconds. No value may make it fail, since that would stop every row.
constexpr sql::Spelling kDeliveryTime = {
    .sqlite =
        "CASE WHEN typeof(deliver_at) IN ('text', 'blob') THEN coalesce("
        "CAST(round((julianday(deliver_at) - 2440587.5) * 86400000) AS INTEGER), "
        "substr(deliver_at, 1, 40)) "
        "ELSE CAST(deliver_at * CASE WHEN deliver_at < 1e11 THEN 1000 ELSE 1 END AS INTEGER) END",
    .postgres =
        "CASE WHEN isfinite(deliver_at) THEN CAST(date_part('epoch', deliver_at) * 1000 AS BIGINT) "
        "WHEN deliver_at > 'epoch' THEN 9000000000000000 END",
    .mysql = "CAST(UNIX_TIMESTAMP(deliver_at) * 1000 AS SIGNED)"};

Status AddProperties(std::string_view json, std::string& into) {
  if (json.empty()) return {};
  const Result<wire::FlatMembers> members = wire::ReadFlatJson(json);
  if (!members) {
    return Fail(Code::kBadMessage, "its properties are {}: {}", Quoted(json),
                members.error().message);
  }
  for (const auto& [name, value] : *members) {
    if (name == wire::property::kOrderingKey) {
      return Fail(Code::kBadMessage, "its property {} belongs in ordering_key", Quoted(name));
    }
    SETTLE_TRY(wire::AddUsersProperty(into, name, value));
  }
  return {};
}

// A version 7 UUID, since the broker stores those more cheaply, in order of time. All that it is
// made of survives a restore.
std::array<char, 36> KeyOf(sql::Row row) {
  const auto time = static_cast<uint64_t>(row[kCreatedAt].Integer().value_or(0));
  const auto [high, low] = Hash128(row[kUid].text);
  std::array<uint64_t, 2> halves = {time << 16 | 0x7000 | (high & 0xfff), low >> 2 | 1ULL << 63};
  std::array<char, 36> key{};
  char* out = key.data();
  for (size_t digit = 0; digit < 32; ++digit) {
    if (digit == 8 || digit == 12 || digit == 16 || digit == 20) *out++ = '-';
    *out++ = "0123456789abcdef"[halves[digit / 16] >> 60];
    halves[digit / 16] <<= 4;
  }
  return key;
}

class OwnTable final : public Table {
 public:
  OwnTable(Reader reader, sql::Connection& connection)
      : Table(std::move(reader)), connection_(connection) {}

  [[nodiscard]] std::optional<std::string> IdOf(sql::Row row, bool /*cut*/) const override {
    const std::string_view uid = row[kUid].text.substr(0, kMostUidBytes);
    std::string id;
    id.reserve(row[kIdCell].text.size() + 1 + uid.size());
    id.append(row[kIdCell].text).append(":").append(uid);
    return id;
  }

  Status Compose(sql::Row row, broker::SourceRow& message) const override {
    namespace property = wire::property;
    std::string& properties = message.properties;
    message.topic = row[kTopic].text;
    SETTLE_TRY(AddProperties(row[kProperties].text, properties));
    if (row[kUid].text.empty() || row[kUid].text.size() > kMostUidBytes) {
      return Fail(Code::kBadMessage, "its uid must be left to the column's default");
    }
    if (!row[kDeliverAt].null && !row[kDeliverAt].Integer()) {
      return Fail(Code::kBadMessage, "its deliver_at is {}, which is not a time",
                  Quoted(row[kDeliverAt].text));
    }
    if (row[kIdempotencyKey].text.empty() &&
        wire::FindProperty(properties, property::kIdempotencyKey).empty()) {
      const std::array<char, 36> key = KeyOf(row);
      wire::AppendProperty(properties, property::kIdempotencyKey, {key.data(), key.size()});
    }
    SETTLE_TRY(AddColumn(properties, property::kIdempotencyKey, row[kIdempotencyKey]));
    SETTLE_TRY(AddColumn(properties, property::kTag, row[kTag]));
    SETTLE_TRY(AddColumn(properties, property::kKeys, row[kMessageKeys]));
    if (row[kDeliverAt].Integer() > 0) {
      wire::AppendProperty(properties, property::kDeliverAt, row[kDeliverAt].text);
    }

    const sql::Cell& body = row[kBody];
    if (connection_.dialect() == sql::Dialect::kPostgres && body.kind == sql::Kind::kText &&
        sql::IsPostgresHex(body.text)) {
      boost::algorithm::unhex(body.text.substr(2), std::back_inserter(message.body));
    } else {
      message.body = body.text;
    }
    return {};
  }

  [[nodiscard]] std::optional<WallTime> CreatedAt(sql::Row row) const override {
    const std::optional<int64_t> millis = row[kCreatedAt].Integer();
    return millis > 0 ? std::optional(FromMillis(*millis)) : std::nullopt;
  }

  Status Apply(std::span<const broker::WriteBack> write_backs) override {
    std::vector<OwnRow> rows;
    rows.reserve(write_backs.size());
    for (const broker::WriteBack& write_back : write_backs) {
      std::string_view uid = write_back.row;
      const std::optional<int64_t> id = ParseNumber<int64_t>(TakeUntil(uid, ":"));
      if (id && write_back.kind != broker::WriteBack::Kind::kRetry) rows.push_back({*id, uid});
    }
    return DeleteRows(connection_, std::move(rows));
  }

  Status CheckWritable() override {
    SETTLE_TRY(connection_.Execute("DELETE FROM settle_outbox WHERE 1 = 0"));
    return {};
  }

  [[nodiscard]] std::string LabelOf(std::string_view id) const override {
    return fmt::format("id {}", TakeUntil(id, ":"));
  }

 private:
  static constexpr size_t kMostUidBytes = 200;

  sql::Connection& connection_;
};

}  // namespace

Result<std::unique_ptr<Table>> OpenOwnTable(sql::Connection& connection) {
  const sql::Dialect dialect = connection.dialect();
  Result<Reader> reader =
      Reader::Open(connection, {.table = std::string(kOwnTable),
                                .id = "id",
                                .contents = {"ordering_key", "topic", "tag", "message_keys",
                                             "idempotency_key", "properties", "body"},
                                .extras = {std::string(kUidAsRead[dialect]), "created_at",
                                           std::string(kDeliveryTime[dialect])}});
  if (!reader && reader.error().code == sql::kRefused) {
    return Fail(sql::kRefused, "{}; `settle outbox schema {}` prints the SQL for the table",
                reader.error().message, sql::NameOf(dialect));
  }
  if (!reader) return Fail(reader.error());
  auto table = std::make_unique<OwnTable>(std::move(*reader), connection);
  SETTLE_TRY(table->CheckWritable());
  if (dialect == sql::Dialect::kPostgres) {
    // The table swings between empty and huge, so its statistics mislead.
    for (const char* plan : {"seqscan", "bitmapscan", "sort"}) {
      SETTLE_TRY(connection.Execute(fmt::format("SET enable_{} = off", plan)));
    }
  }
  return table;
}

}  // namespace settle::outbox
