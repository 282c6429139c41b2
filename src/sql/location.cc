#include "sql/location.h"

#include "base/address.h"

namespace settle::sql {

std::string Location::ToString() const {
  if (dialect == Dialect::kSqlite) return "sqlite:" + database;
  return fmt::format("{}://{}{}{}/{}", NameOf(dialect), user, user.empty() ? "" : "@",
                     socket.empty() ? HostPort{host, port}.ToString() : '[' + socket + ']',
                     database);
}

}  // namespace settle::sql
