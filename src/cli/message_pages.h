#pragma once

#include <functional>
#include <string>

#include "cli/api_commands.h"

namespace settle::cli {

// Gives `take` each message that the query finds, up to `limit` unless that is 0. To `follow` is to
// wait for more at the end, even through a restart of the server.
Status ForEachMessage(const Remote& remote, boost::json::object query, uint64_t limit, bool follow,
                      const std::function<void(const boost::json::value&)>& take);

// The bytes of a message that was fetched with its body.
Result<std::string> BodyOf(const boost::json::value& message);

// --from, --to and --filter.
void AddSearchOptions(Command& command, const Members& query);

}  // namespace settle::cli
