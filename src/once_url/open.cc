#include "settle/database.h"
#include "settle/lock.h"
#include "sql_url/url.h"

namespace settle {
namespace {

Result<sql::Location> Locate(std::string_view url) {
  Result<sql::Location> location = sql::ParseUrl(url);
  if (!location) return Fail(Code::kInvalid, "field 'url' {}", location.error().message);
  location->create = true;
  return location;
}

Result<Database> Connect(const sql::Location& location) {
  SETTLE_ASSIGN(std::unique_ptr<sql::Connection> connection, sql::Open(location));
  return Database(std::move(connection));
}

}  // namespace

Result<Database> Database::Open(std::string_view url) { return Locate(url).and_then(Connect); }

Result<LockClient> SqlLocks(std::string_view url) {
  SETTLE_ASSIGN(sql::Location location, Locate(url));
  location.timeout = 5s;  // So that the usual term has room for a second try.
  return SqlLocks([location] { return Connect(location); });
}

}  // namespace settle
