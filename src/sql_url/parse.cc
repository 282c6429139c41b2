#include <boost/url/parse.hpp>

#include <algorithm>
#include <array>

#include "base/address.h"
#include "base/durations.h"
#include "sql_url/url.h"

namespace settle::sql {
namespace {

struct TextOption {
  std::string_view name;
  std::string Location::* member;
};

constexpr auto kTextOptions = std::to_array<TextOption>({
    {"user", &Location::user},
    {"password", &Location::password},
    {"password_env", &Location::password_env},
    {"password_file", &Location::password_file},
    {"socket", &Location::socket},
    {"sslmode", &Location::sslmode},
    {"sslrootcert", &Location::sslrootcert},
    {"sslcert", &Location::sslcert},
    {"sslkey", &Location::sslkey},
});

constexpr auto kLibpqOptions = std::to_array<std::string_view>(
    {"application_name", "channel_binding", "connect_timeout", "options", "passfile", "sslcrl",
     "sslpassword", "target_session_attrs"});

Status SetOption(const std::string& name, std::string value, Location& location) {
  const bool is_postgres = location.dialect == Dialect::kPostgres;
  if (const auto* option = std::ranges::find(kTextOptions, name, &TextOption::name);
      option != kTextOptions.end()) {
    location.*option->member = std::move(value);
  } else if (name == "timeout") {
    const std::optional<Duration> timeout = ParseDuration(value);
    if (timeout < 1s || timeout > 1h)
      return Fail(Code::kInvalid, "must have a timeout from 1s to 1h");
    location.timeout = *timeout;
  } else if (is_postgres && name == "host" && value.starts_with('/')) {
    location.socket = std::move(value);
  } else if (is_postgres && std::ranges::count(kLibpqOptions, name) > 0) {
    location.libpq_options[name] = std::move(value);
  } else {
    // It is not named, since it may be the tail of a password.
    std::string known;
    for (const TextOption& each : kTextOptions) known += fmt::format(" {}", each.name);
    return Fail(Code::kInvalid, "has an unknown option; these are known:{} timeout", known);
  }
  return {};
}

bool IsOnThisMachine(const Location& location) {
  const std::optional<Address> address = Address::Parse(location.host, 0);
  return !location.socket.empty() || location.host == "localhost" ||
         (address && address->IsLoopback());
}

Status ChooseTls(Location& location) {
  std::string& mode = location.sslmode;
  if (mode.empty() && (!IsOnThisMachine(location) || !location.sslrootcert.empty())) {
    mode = "verify-full";
  }
  if (mode.empty() || mode == "disable" || mode == "prefer" || mode == "require" ||
      mode == "verify-full" || (mode == "verify-ca" && location.dialect == Dialect::kPostgres)) {
    return {};
  }
  return Fail(Code::kInvalid,
              "has sslmode {}, but must have verify-full, require, prefer or disable",
              Quoted(mode));
}

bool HasAt(std::string_view text) { return text.find('@') != std::string_view::npos; }

Result<Location> ParseServerUrl(Dialect dialect, std::string_view text) {
  const auto url = boost::urls::parse_absolute_uri(text);
  // An @ further on means that a password with a / or ? in it has been taken for something else.
  if (!url || !url->has_authority() || HasAt(url->encoded_path()) ||
      (url->encoded_path().empty() && HasAt(url->encoded_query()))) {
    return Fail(Code::kInvalid,
                "must have the form {}://USER@HOST:PORT/DATABASE, with any of @ / ? # % or a space "
                "in a user or password written as %40 %2F %3F %23 %25 %20",
                NameOf(dialect));
  }
  Location location{.dialect = dialect,
                    .database = url->path().erase(0, 1),
                    .host = url->host_address(),
                    .port = url->port_number(),
                    .user = url->user(),
                    .password = url->password()};
  if (url->has_port() && location.port == 0)
    return Fail(Code::kInvalid, "must have a port from 1 to 65535");
  for (const auto& option : url->encoded_params()) {
    SETTLE_TRY(SetOption(option.key.decode(), option.value.decode(), location));
  }
  if (location.host.empty() && location.socket.empty()) {
    return Fail(Code::kInvalid, "must name a host, or have the option socket");
  }
  if (location.database.empty()) return Fail(Code::kInvalid, "must end with /DATABASE");
  SETTLE_TRY(ChooseTls(location));
  return location;
}

}  // namespace

Result<Location> ParseUrl(std::string_view url) {
  if (url.find('\0') != std::string_view::npos ||
      (!url.starts_with("sqlite:") && url.find("%00") != std::string_view::npos)) {
    return Fail(Code::kInvalid, "must not hold a zero byte");
  }
  std::string_view rest = url;
  const std::optional<Dialect> dialect = DialectNamed(TakeUntil(rest, ":"));
  if (!dialect) return Fail(Code::kInvalid, "must start with sqlite:, postgres:// or mysql://");
  if (*dialect != Dialect::kSqlite) return ParseServerUrl(*dialect, url);
  if (rest.starts_with("//")) rest.remove_prefix(2);
  if (rest.empty()) return Fail(Code::kInvalid, "must name a file, as in sqlite:app.db");
  return Location{.database = std::string(rest)};
}

}  // namespace settle::sql
