#include "cli/remote.h"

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

Option Remote::ServerOption() {
  return {"--server", "URL",
          fmt::format("The HTTP API, as a URL or HOST[:PORT] (default: SETTLE_SERVER, or port {} "
                      "of this machine)",
                      kHttpPort),
          StoreText(server_)};
}

Command Remote::WithServerOption(Command command) {
  command.options.push_back(ServerOption());
  for (Command& inner : command.subcommands) inner = WithServerOption(std::move(inner));
  return command;
}

Result<boost::json::value> Remote::Get(std::string_view path) const {
  return api_client::Client(server_).Get(path);
}

Result<boost::json::value> Remote::Post(std::string_view path,
                                        const boost::json::object& body) const {
  return api_client::Client(server_).Post(path, body);
}

Result<boost::json::value> Remote::Delete(std::string_view path) const {
  return api_client::Client(server_).Delete(path);
}

Status Remote::GetPages(std::string_view path, std::string_view cursor,
                        const std::function<void(const boost::json::array&)>& take) const {
  api_client::Client client(server_);
  for (std::string after;;) {
    SETTLE_ASSIGN(const boost::json::value page,
                  client.Get(fmt::format("{}?limit=1000{}", path, after)));
    if (!page.is_array()) return Fail(Code::kInvalid, "the server's answer is not a list");
    if (page.get_array().empty()) return {};
    take(page.get_array());
    std::string next = "&after=" + api_client::Segment(MemberText(page.get_array().back(), cursor));
    if (next == after) return Fail(Code::kInvalid, "the server gave the same page twice");
    after = std::move(next);
  }
}

std::string WhoAmI() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  ::gethostname(host.data(), host.size() - 1);
  const passwd* user = ::getpwuid(::geteuid());
  return fmt::format("{}@{}", user != nullptr ? user->pw_name : std::to_string(::geteuid()),
                     host.data());
}

}  // namespace settle::cli
