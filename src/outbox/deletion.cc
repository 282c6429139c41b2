#include "outbox/deletion.h"

#include <algorithm>
#include <span>

#include "outbox/clause.h"

namespace settle::outbox {
namespace {

using OwnRows = std::span<const OwnRow>;

constexpr size_t kUuidBytes = 16;

// How many of the first rows have ids that lie close together.
size_t RunLength(OwnRows rows) {
  constexpr uint64_t kWidestGap = 64;
  const auto apart = [](const OwnRow& one, const OwnRow& next) {
    return static_cast<uint64_t>(next.id) - static_cast<uint64_t>(one.id) > kWidestGap;
  };
  const auto last = std::ranges::adjacent_find(rows, apart);
  return last == rows.end() ? rows.size() : last - rows.begin() + 1;
}

// One scan of a range, which finds each row's uid at its id's place in one string. Parsing and
// hashing a list of them would cost PostgreSQL as much as deleting does.
Status DeleteRun(sql::Connection& connection, OwnRows rows) {
  const int64_t first = rows.front().id;
  const int64_t last = rows.back().id;
  std::string uids((last - first + 1) * kUuidBytes, '\xff');
  for (const OwnRow& row : rows) row.uid.copy(&uids[(row.id - first) * kUuidBytes], kUuidBytes);
  SETTLE_TRY(
      connection.Execute("DELETE FROM settle_outbox WHERE id BETWEEN ? AND ? "
                         "AND uuid_send(uid) = substr(?, CAST(id - ? AS INT) * 16 + 1, 16)",
                         {first, last, sql::Bytes{uids}, first}));
  return {};
}

// MySQL must go straight to these rows: a scan would wait at each row that is not yet committed.
Status DeleteListed(sql::Connection& connection, OwnRows rows) {
  std::vector<Datum> ids;
  std::vector<Datum> uids;
  for (const OwnRow& row : rows) {
    ids.push_back({sql::Kind::kInteger, std::to_string(row.id)});
    uids.push_back({sql::Kind::kText, std::string(row.uid)});
  }
  const sql::Dialect dialect = connection.dialect();
  Clause remove(connection);
  remove << (dialect == sql::Dialect::kMysql
                 ? "DELETE settle_outbox FROM settle_outbox FORCE INDEX (PRIMARY)"
                 : "DELETE FROM settle_outbox")
         << " WHERE id IN " << ids << " AND " << kUidAsRead[dialect] << " IN " << uids;
  SETTLE_TRY(remove.Run());
  return {};
}

}  // namespace

Status DeleteRows(sql::Connection& connection, std::vector<OwnRow> rows) {
  constexpr size_t kRowsInList = 256;
  if (rows.empty()) return {};
  if (!std::ranges::is_sorted(rows, {}, &OwnRow::id)) std::ranges::sort(rows, {}, &OwnRow::id);
  const bool is_postgres = connection.dialect() == sql::Dialect::kPostgres;
  const auto next_count = [is_postgres, kRowsInList](OwnRows rest) {
    return is_postgres ? RunLength(rest) : std::min(kRowsInList, rest.size());
  };
  const auto remove = [&]() -> Status {
    for (OwnRows rest = rows; !rest.empty();) {
      const OwnRows some = rest.first(next_count(rest));
      SETTLE_TRY(is_postgres ? DeleteRun(connection, some) : DeleteListed(connection, some));
      rest = rest.subspan(some.size());
    }
    return {};
  };
  return next_count(rows) == rows.size() ? remove() : connection.Transact(remove);
}

}  // namespace settle::outbox
