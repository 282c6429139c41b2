#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <string>
#include <string_view>

#include "cli/api_commands.h"
#include "cli/commands.h"

// The manual page, in roff, from the same tree of commands that --help shows.
namespace settle::cli {
namespace {

constexpr std::string_view kManualOpening = R"(.nh
.ad l
.SH NAME
settle \- a durable message broker for RocketMQ clients
.SH SYNOPSIS
.B settle
.RI [ OPTIONS ] " COMMAND" " [" ARGUMENTS ]
.SH DESCRIPTION
Settle replaces RocketMQ's name server and broker for unmodified clients, and has the outbox,
HTTP callbacks, idempotent requests and fenced locks built in.
.B settle serve
runs the server. Most other commands call its HTTP API. Every command takes
.BR \-\-help ,
and
.B settle \-\-version
prints the version.
.SH OPTIONS
Each command that calls a server also takes these after its name.
)";

constexpr std::string_view kManualClosing = R"(.SH EXIT STATUS
Unless a command says otherwise: 0 for success, 1 for a failure, and 2 for a mistake in the command
line or the settings.
.SH SIGNALS
SIGTERM and SIGINT stop the server cleanly. SIGHUP makes it read its certificate again.
.SH FILES
.TP
.I /etc/settle/settle.toml
The settings of
.BR settle.service .
.TP
.I /etc/settle/environment
Variables for it, such as SETTLE_ADMIN_SECRET. It need not exist.
.TP
.I /var/lib/settle
Its data.
.SH SEE ALSO
.I share/doc/settle/README.md
under the prefix that Settle was installed in, which leads to the whole manual.
)";

// Text that roff prints as it is, so that it can be copied into a shell.
std::string Roff(std::string text) {
  using Swap = std::pair<std::string_view, std::string_view>;
  for (const auto& [from, to] :
       {Swap("\\", "\\e"), Swap("-", "\\-"), Swap("'", "\\(aq"), Swap("`", "\\(ga"),
        Swap("~", "\\(ti"), Swap("^", "\\(ha"), Swap("\n", "\n\\&")}) {
    boost::replace_all(text, from, to);
  }
  return "\\&" + text;
}

std::string RoffEntry(const std::string& term, const std::string& value_name,
                      const std::string& help) {
  return fmt::format(".TP\n\\fB{}\\fI{}\\fR\n{}\n", Roff(term),
                     value_name.empty() ? "" : Roff(' ' + value_name), Roff(help));
}

std::string RoffOptions(const Command& command, const Command* program) {
  std::string roff;
  for (const Option& option : command.options) {
    const auto same = [&option](const Option& other) {
      return other.name == option.name && other.help == option.help;
    };
    if (program != nullptr && std::ranges::any_of(program->options, same)) continue;
    roff += RoffEntry(option.name, option.value_name,
                      option.required ? option.help + " (required)" : option.help);
  }
  return roff;
}

// A section for each command under `parent`. They leave out the program's own options.
std::string RoffCommands(const Command& program, const Command& parent, const std::string& path) {
  std::string roff;
  for (const Command& command : parent.subcommands) {
    const std::string name = path + ' ' + command.name;
    std::string usage = name;
    std::string entries;
    for (const Argument& argument : command.arguments) {
      usage += argument.optional ? " [" + argument.name + "]" : " " + argument.name;
      entries += RoffEntry(argument.name, "", argument.help);
    }
    roff += fmt::format(".SS {}\n{}.\n{}{}", Roff(usage), Roff(command.summary), entries,
                        RoffOptions(command, &program));
    if (!command.footer.empty()) roff += fmt::format(".PP\n.nf\n{}\n.fi\n", Roff(command.footer));
    roff += RoffCommands(program, command, name);
  }
  return roff;
}

}  // namespace

Command ManualCommand(const Command& program) {
  return {.name = "manual",
          .summary = "Print the manual page",
          .footer = R"(Examples:
  settle manual | man -l -)",
          .run = [&program] {
            std::cout << ".TH SETTLE 1 \"\" \"Settle " SETTLE_VERSION "\"\n"
                      << kManualOpening << RoffOptions(program, nullptr) << ".SH COMMANDS\n"
                      << RoffCommands(program, program, program.name) << kManualClosing;
            return FlushOutput();
          }};
}

}  // namespace settle::cli
