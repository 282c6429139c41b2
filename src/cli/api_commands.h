#pragma once

#include <boost/json/value.hpp>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "cli/remote.h"

// The shapes that most commands on the HTTP API have. In a path, {} stands for the argument.
namespace settle::cli {

struct ApiCommand {
  std::string name;
  std::string summary;
  std::string examples;
  std::string path;
  std::string argument;  // "NAME"; empty if there is none.
  std::string argument_help;
};

// Prints every page of a listing, as a table or one JSON array. `cursor` is as for GetPages().
Command ListCommand(const Remote& remote, const ApiCommand& spec, std::string cursor,
                    std::vector<std::string_view> columns);

// Prints one thing.
Command ShowCommand(const Remote& remote, const ApiCommand& spec);

// Sends `body`, which options can fill, and prints `done`, where {} is the argument, and then any
// secret that the server has made. With --json it prints the reply.
Command ActionCommand(const Remote& remote, const ApiCommand& spec, std::string done,
                      std::shared_ptr<boost::json::object> body, std::string method = "POST");

// The same for an action that the audit trail records, with who did it and a --note.
Command AuditedCommand(const Remote& remote, const ApiCommand& spec, std::string done);

// Options that set a member of a request's body.
Option TextMember(const char* name, const char* value_name, std::string help,
                  const std::shared_ptr<boost::json::object>& body, const char* member);
Option SwitchMember(const char* name, std::string help,
                    const std::shared_ptr<boost::json::object>& body, const char* member);
Option MillisMember(const char* name, std::string help,
                    const std::shared_ptr<boost::json::object>& body, const char* member);

}  // namespace settle::cli
