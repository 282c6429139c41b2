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
  std::function<Status(std::string_view value)> set;
};

// A command as plain data, so that only command_line.cc pays for compiling the parser.
// It has either subcommands or `run`.
struct Command {
  std::string name;
  std::string summary;
  std::string footer;  // Ends its help; the place for examples.
  std::vector<Option> options;
  std::vector<Command> subcommands;

  // Optional. Runs once the options are set; a failure is the user's mistake.
  std::function<Status()> prepare;
  std::function<Status()> run;
};

}  // namespace settle::cli
