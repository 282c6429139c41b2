#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace settle::cli {

struct Option {
  std::string name;        // As typed: "--data".
  std::string value_name;  // "DIR"; empty for a switch, whose value is "true" unless one is given.
  std::string help;
  std::function<Status(std::string_view value)> set;  // Called for each time that it is given.
  bool required = false;
};

// A word that is known by its place. A name that ends in "..." takes all the
// words that are left. Those after `--` are never taken for options.
struct Argument {
  std::string name;  // "NAME"
  std::string help;
  std::function<Status(std::string_view value)> set;
  bool optional = false;  // Only the last can be.
};

// A command as plain data, so that only command_line.cc pays for compiling the parser.
// It has subcommands, or `run`, or `run_for_status`.
struct Command {
  std::string name;
  std::string summary;
  std::string footer;  // Ends its help; the place for examples.
  std::vector<Argument> arguments;
  std::vector<Option> options;
  std::vector<Command> subcommands;

  // Optional. Runs once the options are set; a failure is the user's mistake.
  std::function<Status()> prepare;
  std::function<Status()> run;
  std::function<Result<int>()> run_for_status;  // Gives the program's exit status.
};

}  // namespace settle::cli
