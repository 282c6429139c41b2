#include "cli/remote.h"

#include <boost/json/serialize.hpp>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "api_client/client.h"
#include "base/api.h"
#include "cli/options.h"
#include "cli/printing.h"

namespace settle::cli {

Remote::Remote() {
  const char* named = std::getenv("SETTLE_SERVER");
  server_ = named != nullptr && *named != '\0' ? named : fmt::format("127.0.0.1:{}", kHttpPort);
}

std::vector<Option> Remote::Options() {
  std::vector<Option> options = credential_options_.Options();
  options.insert(
      options.begin(),
      {"--server", "URL",
       fmt::format("The HTTP API, as a URL or HOST[:PORT] (default: SETTLE_SERVER, or port {} "
                   "of this machine)",
                   kHttpPort),
       StoreText(server_)});
  return options;
}

Command Remote::WithServerOption(Command command) {
  std::ranges::move(Options(), std::back_inserter(command.options));
  command.prepare = [this, prepare = std::move(command.prepare)]() -> Status {
    SETTLE_ASSIGN(credentials_, credential_options_.Load());
    return prepare ? prepare() : Status();
  };
  for (Command& inner : command.subcommands) inner = WithServerOption(std::move(inner));
  return command;
}

Result<boost::json::value> Remote::Get(std::string_view path) const { return Connect().Get(path); }

Result<boost::json::value> Remote::Post(std::string_view path,
                                        const boost::json::object& body) const {
  return Connect().Post(path, body);
}

Result<boost::json::value> Remote::Send(const std::string& method, const std::string& path,
                                        const boost::json::object& members) const {
  if (method == "DELETE") return Connect().Delete(path + QueryText(members));
  return Connect().Call({.method = method,
                         .url = path,
                         .headers = {{"Content-Type", "application/json"}},
                         .body = boost::json::serialize(members)});
}

Status Remote::GetPages(std::string_view path, std::string_view cursor,
                        const std::function<void(const boost::json::array&)>& take,
                        uint64_t most) const {
  api_client::Client client = Connect();
  const char joint = path.find('?') == std::string_view::npos ? '?' : '&';
  for (std::string after; most > 0;) {
    SETTLE_ASSIGN(const boost::json::value page,
                  client.Get(fmt::format("{}{}limit={}{}", path, joint,
                                         std::min<uint64_t>(most, 1000), after)));
    if (!page.is_array()) return Fail(Code::kInvalid, "the server's answer is not a list");
    if (page.get_array().empty()) return {};
    take(page.get_array());
    most -= std::min<uint64_t>(most, page.get_array().size());
    std::string next = "&after=" + api_client::Segment(MemberText(page.get_array().back(), cursor));
    if (next == after) return Fail(Code::kInvalid, "the server gave the same page twice");
    after = std::move(next);
  }
  return {};
}

std::string QueryText(const boost::json::object& members) {
  std::string query;
  for (const auto& [name, given] : members) {
    for (const auto& value : given.is_array() ? given.get_array() : boost::json::array(1, given)) {
      const std::string text =
          value.is_string() ? std::string(value.get_string()) : boost::json::serialize(value);
      query += fmt::format("{}{}={}", query.empty() ? '?' : '&', std::string_view(name),
                           http_client::PercentEncoded(text));
    }
  }
  return query;
}

std::string WhoAmI() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  ::gethostname(host.data(), host.size() - 1);
  const passwd* user = ::getpwuid(::geteuid());
  return fmt::format("{}@{}", user != nullptr ? user->pw_name : std::to_string(::geteuid()),
                     host.data());
}

}  // namespace settle::cli
