#include "cli/api_commands.h"
#include "cli/commands.h"

namespace settle::cli {
namespace {

ApiCommand OnParked(const std::string& name, const char* summary, const std::string& rest,
                    const std::string& options = "") {
  return {name,
          summary,
          "  settle parked " + name + " 81920" + options,
          "/v1/parked/{}" + rest,
          "ID",
          "The entry's id, from `settle parked list`"};
}

}  // namespace

Command ParkedCommand(Remote& remote) {
  return remote.WithServerOption(
      {.name = "parked",
       .summary = "Deal with whatever needs a person",
       .subcommands = {
           ListCommand(remote,
                       {"list", "List the entries, the oldest first",
                        R"(  settle parked list
  settle parked list --json | jq -r '.[].id' | xargs -n 1 settle parked retry)",
                        "/v1/parked"},
                       "id", {"id", "parked_at", "reason", "topic", "group", "detail"}),
           ShowCommand(
               remote,
               OnParked("show", "Show one, with its message and a callback's attempts", "")),
           AuditedCommand(
               remote, OnParked("retry", "Deliver its message, or send its row, again", "/retry"),
               "Retrying entry {}."),
           AuditedCommand(remote,
                          OnParked("resolve", "End it, since it has been dealt with some other way",
                                   "/resolve", " --note 'marked paid by hand'"),
                          "Resolved entry {}."),
           AuditedCommand(remote,
                          OnParked("discard", "End it, since it does not matter", "/discard",
                                   " --note 'a test order'"),
                          "Discarded entry {}.")}});
}

Command AuditCommand(Remote& remote) {
  return remote.WithServerOption(
      ListCommand(remote,
                  {"audit", "List what people have done to parked entries and locks",
                   "  settle audit", "/v1/audit"},
                  "id", {"at", "action", "actor", "subject", "note"}));
}

}  // namespace settle::cli
