#include "cli/outbox_settings.h"

#include <algorithm>
#include <set>

#include "broker/names.h"
#include "cli/adoption_settings.h"
#include "sql_url/url.h"

namespace settle::cli {
namespace {

Status ReadOutboxKey(const ConfigEntry& entry, OutboxSettings& into) {
  std::string* const text = entry.key == "password_env"    ? &into.password_env
                            : entry.key == "password_file" ? &into.password_file
                            : entry.key == "broker_name"   ? &into.broker_name
                                                           : nullptr;
  if (entry.key != "url" && text == nullptr) {
    if (!into.config.adoption) into.config.adoption.emplace();
    return ReadAdoptionKey(entry, {"url", "password_env", "password_file", "broker_name"},
                           *into.config.adoption);
  }
  SETTLE_TRY(CheckType(entry, ValueType::kText));
  if (text != nullptr) {
    *text = entry.text;
    return {};
  }
  Result<sql::Location> where = sql::ParseUrl(entry.text);
  if (!where) return Fail(Code::kInvalid, "url {}", where.error().message);
  into.config.database = std::move(*where);
  return {};
}

void StartPathsFrom(const std::filesystem::path& folder, OutboxSettings& outbox) {
  sql::Location& where = outbox.config.database;
  std::vector paths = {&outbox.password_file, &where.password_file, &where.sslrootcert,
                       &where.sslcert, &where.sslkey};
  if (where.dialect == sql::Dialect::kSqlite) paths.push_back(&where.database);
  for (std::string* path : paths) {
    if (!path->empty()) *path = folder / *path;
  }
}

}  // namespace

Status ReadOutboxTables(const std::filesystem::path& path, const ConfigEntry& tables,
                        std::vector<OutboxSettings>& into) {
  for (const ConfigEntry& table : tables.members) {
    if (table.type != ValueType::kTable) {
      return AtLine(path, table,
                    Fail(Code::kInvalid, "{} belongs in a table [outbox.NAME]", Quoted(table.key)));
    }
    SETTLE_TRY(AtLine(path, table, broker::CheckSourceName(table.key)));
    OutboxSettings& outbox = into.emplace_back(OutboxSettings{{.name = table.key}});
    for (const ConfigEntry& entry : table.members) {
      SETTLE_TRY(AtLine(path, entry, ReadOutboxKey(entry, outbox)));
    }
    if (outbox.config.adoption) {
      SETTLE_TRY(AtLine(path, table, CheckAdoption(*outbox.config.adoption)));
    }
    StartPathsFrom(path.parent_path(), outbox);
  }
  return {};
}

Status ReadOutboxUrls(std::string_view lines, std::vector<OutboxSettings>& into) {
  std::set<std::string_view> names;
  do {
    std::string_view url = Trim(TakeUntil(lines, "\n"));
    const std::string_view name = TakeUntil(url, "=");
    if (url.empty() || !broker::CheckSourceName(name)) {
      return Fail(
          Code::kInvalid,
          "must be NAME=URL, as in payments=sqlite:app.db, with a name of up to 64 letters, "
          "digits, _ and -");
    }
    if (!names.insert(name).second) return Fail(Code::kInvalid, "names '{}' twice", name);
    Result<sql::Location> where = sql::ParseUrl(url);
    if (!where) return Fail(Code::kInvalid, "{}: the URL {}", name, where.error().message);
    const auto known = std::ranges::find(into, name, [](auto& each) { return each.config.name; });
    outbox::Config& config = known == into.end() ? into.emplace_back().config : known->config;
    config.name = name;
    config.database = std::move(*where);
  } while (!lines.empty());
  return {};
}

Status FinishOutboxes(std::vector<OutboxSettings>& outboxes) {
  for (OutboxSettings& outbox : outboxes) {
    sql::Location& where = outbox.config.database;
    if (where.database.empty()) {
      return Fail(Code::kInvalid, "[outbox.{0}] needs a url, or else --outbox {0}=URL",
                  outbox.config.name);
    }
    if (!where.password.empty() || !where.password_env.empty() || !where.password_file.empty()) {
      continue;
    }
    where.password_env = outbox.password_env;
    where.password_file = outbox.password_file;
  }
  return {};
}

}  // namespace settle::cli
