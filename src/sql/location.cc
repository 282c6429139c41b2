#include "sql/location.h"

#include "base/address.h"

namespace settle::sql {

std::string Location::ToString() const {
  if (dialect == Dialect::kSqlite) return "sqlite:" + database;
  std::string server = HostPort{host, port}.ToString();
  if (port == 0) server.erase(server.rfind(':'));
  return fmt::format("{}://{}{}{}/{}", NameOf(dialect), user, user.empty() ? "" : "@",
                     socket.empty() ? server : '[' + socket + ']', database);
}

}  // namespace settle::sql
