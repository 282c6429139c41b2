#include <iostream>

#include "cli/commands.h"
#include "demo/demo.h"

namespace settle::cli {

Command DemoCommand() {
  return {
      .name = "demo",
      .summary = "See a thousand payments reach a flaky order service through a crash",
      .footer =
          R"(It needs nothing else installed. It runs a server of its own, on free ports and in a
temporary directory, and fails if the money and the orders do not agree at the end.

Examples:
  settle demo)",
      .run = [] { return demo::Run(std::cout); }};
}

}  // namespace settle::cli
