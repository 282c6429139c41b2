#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "sql_mysql/driver.h"
#include "sql_postgres/driver.h"
#include "sql_sqlite/driver.h"
#include "sql_url/url.h"

namespace settle::sql {
namespace {

Status FetchPassword(Location& location) {
  if (!location.password_env.empty()) {
    const char* password = std::getenv(location.password_env.c_str());
    if (password == nullptr) {
      return Fail(Code::kUnavailable, "password_env names a variable that is not set");
    }
    location.password = password;
  }
  if (!location.password_file.empty()) {
    std::ifstream file(location.password_file);
    if (!std::getline(file, location.password) && !file.eof()) {
      return Fail(Code::kUnavailable, "cannot read the password_file {}: {}",
                  location.password_file, std::system_category().message(errno));
    }
    if (location.password.ends_with('\r')) location.password.pop_back();
  }
  return {};
}

// libpq before version 16 does not know where they are.
std::string SystemCertificates() {
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/cert.pem"}) {
    if (std::error_code error; std::filesystem::exists(path, error)) return path;
  }
  return {};
}

}  // namespace

Result<std::unique_ptr<Connection>> Open(Location location) {
  if (location.dialect == Dialect::kSqlite) return OpenSqlite(location);
  SETTLE_TRY(FetchPassword(location));
  const bool is_postgres = location.dialect == Dialect::kPostgres;
  const bool libpq_has_one = is_postgres && std::getenv("PGSSLROOTCERT") != nullptr;
  if (location.sslmode == "verify-full" && location.sslrootcert.empty() && !libpq_has_one) {
    location.sslrootcert = SystemCertificates();
  }
  auto connection = is_postgres ? OpenPostgres(location) : OpenMysql(location);
  if (!connection && location.sslmode == "verify-full" &&
      connection.error().message.find("SSL") != std::string::npos) {
    connection.error().message +=
        "; sslrootcert=FILE in the URL names the authority to trust, and sslmode=disable does "
        "without TLS";
  }
  return connection;
}

Result<std::unique_ptr<Connection>> Open(std::string_view url) {
  Result<Location> location = ParseUrl(url);
  if (!location) return Fail(Code::kInvalid, "the database's URL {}", location.error().message);
  return Open(std::move(*location));
}

}  // namespace settle::sql
