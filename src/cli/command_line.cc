#include "cli/command_line.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <iterator>
#include <ostream>
#include <vector>

#include "base/text.h"
#include "cli/nearest.h"

namespace settle::cli {
namespace {

using Words = std::vector<std::string>;

// The parser takes arguments for optional, since SetArguments() checks them.
class HelpFormat final : public CLI::Formatter {
  std::string make_option_usage(const CLI::Option* argument) const override {
    const std::string name = argument->get_name();
    return argument->get_type_name().empty() ? name : "[" + name + "]";
  }
};

void Declare(const Command& command, CLI::App& app) {
  // Choose() reports the extras, with a suggestion.
  app.footer(command.footer)->allow_extras()->require_subcommand(0, 1);
  for (const Argument& argument : command.arguments) {
    CLI::Option* declared = app.add_option(argument.name)->description(argument.help);
    if (argument.optional) declared->type_name("(optional)");
  }
  for (const Option& option : command.options) {
    CLI::Option* declared = option.value_name.empty()
                                ? app.add_flag(option.name)
                                : app.add_option(option.name)->type_name(option.value_name);
    declared->description(option.required ? option.help + " (required)" : option.help)->take_last();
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

Status Named(std::string_view name, const Status& set) {
  return set ? set : Fail(Code::kInvalid, "{} {}", name, set.error().message);
}

Status SetArguments(const Command& command, const CLI::App& app, const Words& after_dashes) {
  Words words;
  for (const Argument& argument : command.arguments) {
    std::ranges::copy(app.get_option(argument.name)->results(), std::back_inserter(words));
  }
  for (const std::string& extra : app.remaining()) {
    if (extra.starts_with('-')) return Fail(UnknownArgument(command, extra));
    words.push_back(extra);
  }
  if (command.subcommands.empty()) std::ranges::copy(after_dashes, std::back_inserter(words));

  auto word = words.begin();
  for (const Argument& argument : command.arguments) {
    if (word == words.end() && argument.optional) break;
    if (word == words.end())
      return Fail(Code::kInvalid, "{} is missing; see --help", argument.name);
    const auto end = argument.name.ends_with("...") ? words.end() : word + 1;
    for (; word != end; ++word) SETTLE_TRY(Named(argument.name, argument.set(*word)));
  }
  return word == words.end() ? Status() : Fail(UnknownArgument(command, *word));
}

// Sets the options at each level, and returns the innermost command, ready to run.
Result<const Command*> Choose(const Command& command, const CLI::App& app,
                              const Words& after_dashes) {
  SETTLE_TRY(SetArguments(command, app, after_dashes));
  for (const Option& option : command.options) {
    const Words& values = app.get_option(option.name)->results();
    if (option.required && values.empty()) {
      return Fail(Code::kInvalid, "{} is missing; see --help", option.name);
    }
    for (const std::string& value : values) SETTLE_TRY(Named(option.name, option.set(value)));
  }
  for (const Command& subcommand : command.subcommands) {
    const CLI::App& inner = *app.get_subcommand(subcommand.name);
    if (inner.parsed()) return Choose(subcommand, inner, after_dashes);
  }
  if (!command.subcommands.empty()) {
    return Fail(Code::kInvalid, "a command is missing; --help lists them");
  }
  if (command.prepare) SETTLE_TRY(command.prepare());
  return &command;
}

Result<int> Run(const Command& command) {
  if (command.run_for_status) return command.run_for_status();
  SETTLE_TRY(command.run());
  return 0;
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
  app.formatter(std::make_shared<HelpFormat>());
  Declare(program, app);
  const auto dashes = std::ranges::find(arguments, "--");
  const Words after_dashes(dashes == arguments.end() ? dashes : dashes + 1, arguments.end());
  try {
    app.parse(Words(std::make_reverse_iterator(dashes), arguments.rend()));
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version, out, errors);
  } catch (const CLI::ParseError& error) {
    return report(kExitUsage, error.what());
  }

  const Result<const Command*> command = Choose(program, app, after_dashes);
  if (!command) return report(kExitUsage, command.error().message);
  const Result<int> status = Run(**command);
  return status ? *status : report(kExitFailure, status.error().message);
}

}  // namespace settle::cli
