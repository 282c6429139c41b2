// settle_outbox, whose rows are deleted once they are sent.

#include <boost/algorithm/hex.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include <algorithm>
#include <limits>

#include "base/checksum.h"
#include "outbox/table.h"
#include "sql/schema.h"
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

constexpr sql::Spelling kUidAsText = {"CAST(uid AS TEXT)", "CAST(uid AS TEXT)", "uid"};

Status AddProperties(std::string_view json, std::string& into) {
  if (json.empty()) return {};
  boost::json::error_code error;
  const boost::json::value document = boost::json::parse(json, error);
  if (error || !document.is_object()) {
    return Fail(Code::kBadMessage, "its properties are {}, but must be a JSON object",
                Quoted(json));
  }
  for (const auto& [name, value] : document.get_object()) {
    if (name == wire::property::kOrderingKey) {
      return Fail(Code::kBadMessage, "its property {} belongs in ordering_key", Quoted(name));
    }
    if (value.is_null()) continue;
    SETTLE_TRY(wire::AddUsersProperty(
        into, name,
        value.is_string() ? std::string(value.get_string()) : boost::json::serialize(value)));
  }
  return {};
}

// A version 7 UUID, since the broker stores those more cheaply, in order of time. All that it is
// made of survives a restore.
std::string_view KeyOf(sql::Row row, std::array<char, 36>& into) {
  const auto time = static_cast<uint64_t>(row[kCreatedAt].Integer().value_or(0));
  const auto [high, low] = Hash128(row[kUid].text);
  std::array<uint64_t, 2> halves = {time << 16 | 0x7000 | (high & 0xfff), low >> 2 | 1ULL << 63};
  char* out = into.data();
  for (size_t digit = 0; digit < 32; ++digit) {
    if (digit == 8 || digit == 12 || digit == 16 || digit == 20) *out++ = '-';
    *out++ = "0123456789abcdef"[halves[digit / 16] >> 60];
    halves[digit / 16] <<= 4;
  }
  return {into.data(), into.size()};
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
    std::array<char, 36> own_key{};
    std::string_view key = row[kIdempotencyKey].text;
    if (key.empty() && wire::FindProperty(properties, property::kIdempotencyKey).empty()) {
      key = KeyOf(row, own_key);
    }
    if (row[kUid].text.empty() || row[kUid].text.size() > kMostUidBytes) {
      return Fail(Code::kBadMessage, "its uid must be left to the column's default");
    }
    if (!row[kDeliverAt].null && !row[kDeliverAt].Integer()) {
      return Fail(Code::kBadMessage, "its deliver_at is {}, which is not a time",
                  Quoted(row[kDeliverAt].text));
    }
    SETTLE_TRY(wire::AddUsersProperty(properties, property::kIdempotencyKey, key));
    SETTLE_TRY(wire::AddUsersProperty(properties, property::kTag, row[kTag].text));
    SETTLE_TRY(wire::AddUsersProperty(properties, property::kKeys, row[kMessageKeys].text));
    if (row[kDeliverAt].Integer() > 0) {
      wire::AppendProperty(properties, property::kDeliverAt, row[kDeliverAt].text);
    }

    const sql::Cell& body = row[kBody];
    if (IsPostgres() && body.kind == sql::Kind::kText && sql::IsPostgresHex(body.text)) {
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
    std::vector<Datum> ids;
    std::vector<Datum> uids;
    for (const broker::WriteBack& write_back : write_backs) {
      std::string_view uid = write_back.row;
      const std::string_view id = TakeUntil(uid, ":");
      if (write_back.kind == broker::WriteBack::Kind::kRetry || !ParseNumber<int64_t>(id)) continue;
      ids.push_back({sql::Kind::kInteger, std::string(id)});
      uids.push_back({sql::Kind::kText, std::string(uid)});
    }
    if (ids.empty()) return {};
    if (IsPostgres()) return DeleteInRange(ids, uids);
    return connection_.Transact([&]() -> Status {
      for (size_t start = 0; start < ids.size(); start += kRowsInList) {
        const size_t count = std::min(kRowsInList, ids.size() - start);
        SETTLE_TRY(DeleteListed(std::span(ids).subspan(start, count),
                                std::span(uids).subspan(start, count)));
      }
      return {};
    });
  }

 private:
  static constexpr size_t kMostUidBytes = 200;
  static constexpr size_t kRowsInList = 256;

  [[nodiscard]] bool IsPostgres() const { return connection_.dialect() == sql::Dialect::kPostgres; }

  // IS TRUE makes it one scan that looks each row up in a hash, whatever the statistics say.
  Status DeleteInRange(std::span<const Datum> ids, std::span<const Datum> uids) {
    int64_t first = std::numeric_limits<int64_t>::max();
    int64_t last = std::numeric_limits<int64_t>::min();
    std::string array;
    for (size_t i = 0; i < ids.size(); ++i) {
      if (uids[i].text.size() != 36) continue;  // From when this source was another table.
      const int64_t id = *ParseNumber<int64_t>(ids[i].text);
      first = std::min(first, id);
      last = std::max(last, id);
      array.append(array.empty() ? "" : ",").append(uids[i].text);
    }
    SETTLE_TRY(
        connection_.Execute("DELETE FROM settle_outbox WHERE id BETWEEN ? AND ? "
                            "AND (uid IN (SELECT unnest(CAST(? AS UUID[])))) IS TRUE",
                            {first, last, "{" + array + "}"}));
    return {};
  }

  // MySQL must go straight to these rows: a scan would wait at each row that is not yet committed.
  Status DeleteListed(std::span<const Datum> ids, std::span<const Datum> uids) {
    const sql::Dialect dialect = connection_.dialect();
    Clause remove(connection_);
    remove << (dialect == sql::Dialect::kMysql
                   ? "DELETE settle_outbox FROM settle_outbox FORCE INDEX (PRIMARY)"
                   : "DELETE FROM settle_outbox")
           << " WHERE id IN " << ids << " AND " << kUidAsText[dialect] << " IN " << uids;
    SETTLE_TRY(remove.Run());
    return {};
  }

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
                                .extras = {std::string(kUidAsText[dialect]), "created_at",
                                           std::string(kDeliveryTime[dialect])}});
  if (!reader && reader.error().code == sql::kRefused) {
    return Fail(sql::kRefused, "{}; `settle outbox schema {}` prints the SQL for the table",
                reader.error().message, sql::NameOf(dialect));
  }
  if (!reader) return Fail(reader.error());
  SETTLE_TRY(connection.Execute("DELETE FROM settle_outbox WHERE 1 = 0"));
  if (dialect == sql::Dialect::kPostgres) {
    // The table swings between empty and huge, so its statistics mislead.
    for (const char* plan : {"seqscan", "bitmapscan", "sort"}) {
      SETTLE_TRY(connection.Execute(fmt::format("SET enable_{} = off", plan)));
    }
  }
  return std::make_unique<OwnTable>(std::move(*reader), connection);
}

}  // namespace settle::outbox
