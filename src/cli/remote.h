#pragma once

#include <boost/json/value.hpp>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"
#include "cli/command.h"

// What the commands that call a server's HTTP API share.
namespace settle::cli {

// Which server to call. One is shared by all commands, so that --server can come at any level.
class Remote {
 public:
  Remote();

  // This must outlive them.
  Option ServerOption();
  // Adds that option to the command and to all its subcommands.
  Command WithServerOption(Command command);

  [[nodiscard]] const std::string& server() const { return server_; }

  // As api_client::Client's.
  [[nodiscard]] Result<boost::json::value> Get(std::string_view path) const;
  [[nodiscard]] Result<boost::json::value> Post(std::string_view path,
                                                const boost::json::object& body = {}) const;
  [[nodiscard]] Result<boost::json::value> Delete(std::string_view path) const;

  // Gives each page of a listing to `take`. The next starts after the last entry's `cursor`.
  Status GetPages(std::string_view path, std::string_view cursor,
                  const std::function<void(const boost::json::array&)>& take) const;

 private:
  std::string server_;
};

// "user@host", for the audit trail and for lists of holders.
std::string WhoAmI();

}  // namespace settle::cli
