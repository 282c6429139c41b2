#include "cli/command_line.h"

#include <CLI/CLI.hpp>

#include <ostream>
#include <vector>

#include "base/text.h"
#include "cli/nearest.h"

namespace settle::cli {
namespace {

void Declare(const Command& command, CLI::App& app) {
  // Choose() reports the extras, with a suggestion.
  app.footer(command.footer)->allow_extras()->require_subcommand(0, 1);
  for (const Option& option : command.options) {
    CLI::Option* declared = option.value_name.empty()
                                ? app.add_flag(option.name)
                                : app.add_option(option.name)->type_name(option.value_name);
    declared->description(option.help)->take_last();
  }
  for (const Command& subcommand : command.subcommands) {
    Declare(subcommand, *app.add_subcommand(subcommand.name, subcommand.summary));
  }
}

Error UnknownArgument(const Command& command, std::string_view argument) {
  const bool is_option = argument.starts_with('-');
  std::vector<std::string_view> known;
  if (is_option) {
    for (const Option& option : command.options) known.emplace_back(option.name);
  } else {
    for (const Command& subcommand : command.subcommands) known.emplace_back(subcommand.name);
  }
  const std::string_view name = is_option ? TakeUntil(argument, "=") : argument;
  if (known.empty())
    return {Code::kInvalid, fmt::format("unexpected {}; see --help", Quoted(name))};
  return {Code::kInvalid,
          fmt::format("unknown {} {}; the nearest is '{}'", is_option ? "option" : "command",
                      Quoted(name), Nearest(name, known))};
}

// Sets the options at each level, and returns the innermost command, ready to run.
Result<const Command*> Choose(const Command& command, const CLI::App& app) {
  if (const auto extras = app.remaining(); !extras.empty()) {
    return Fail(UnknownArgument(command, extras.front()));
  }
  for (const Option& option : command.options) {
    for (const std::string& value : app.get_option(option.name)->results()) {
      if (const Status set = option.set(value); !set) {
        return Fail(Code::kInvalid, "{} {}", option.name, set.error().message);
      }
    }
  }
  for (const Command& subcommand : command.subcommands) {
    const CLI::App& inner = *app.get_subcommand(subcommand.name);
    if (inner.parsed()) return Choose(subcommand, inner);
  }
  if (!command.run) return Fail(Code::kInvalid, "a command is missing; --help lists them");
  if (command.prepare) SETTLE_TRY(command.prepare());
  return &command;
}

}  // namespace

int RunCommandLine(const Command& program, std::span<const std::string> arguments,
                   std::ostream& out, std::ostream& errors) {
  const auto report = [&](int status, std::string_view message) {
    errors << program.name << ": " << EscapeControls(message) << '\n';
    return status;
  };

  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version", program.name + " " + SETTLE_VERSION);
  Declare(program, app);
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version, out, errors);
  } catch (const CLI::ParseError& error) {
    return report(kExitUsage, error.what());
  }

  const Result<const Command*> command = Choose(program, app);
  if (!command) return report(kExitUsage, command.error().message);
  const Status outcome = (*command)->run();
  return outcome ? 0 : report(kExitFailure, outcome.error().message);
}

}  // namespace settle::cli
