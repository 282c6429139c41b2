#include <fstream>
#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/setting_options.h"
#include "offline/data_care.h"

namespace settle::cli {
namespace {

// It finds the data directory as `settle serve` would.
Command OnDataDirectory(Command command, std::function<Status(const std::filesystem::path&)> run) {
  const auto settings = TakeSettings(command, [](std::string_view key) { return key == "data"; });
  command.run = [settings, run = std::move(run)] { return run(settings->data); };
  return command;
}

}  // namespace

Command CheckCommand() {
  return OnDataDirectory({.name = "check",
                          .summary = "Verify the data of a server that is stopped",
                          .footer = "Examples:\n  settle check --data /var/lib/settle"},
                         [](const auto& data) { return offline::Check(data, std::cout); });
}

Command RepairCommand() {
  const auto yes = std::make_shared<bool>();
  return OnDataDirectory(
      {.name = "repair",
       .summary = "Give up what `settle check` finds lost, so that the rest can be served",
       .footer = "Examples:\n  settle repair --data /var/lib/settle --yes",
       .options = {SwitchOption("--yes", *yes, "Do it; without this, only check")}},
      [yes](const std::filesystem::path& data) {
        if (*yes) return offline::Repair(data, std::cout);
        return offline::Check(data, std::cout);
      });
}

Command RestoreCommand() {
  const auto path = std::make_shared<std::string>();
  return OnDataDirectory(
      {.name = "restore",
       .summary = "Make a new data directory from a backup",
       .footer = R"(Examples:
  settle restore monday.settle --data /var/lib/settle
  zstd -dc monday.settle.zst | settle restore - --data /var/lib/settle)",
       .arguments = {{"FILE", "The backup; - for standard input", StoreName(*path)}}},
      [path](const std::filesystem::path& data) -> Status {
        if (*path == "-") return offline::Restore(std::cin, data, std::cout);
        std::ifstream file(*path);
        if (file) return offline::Restore(file, data, std::cout);
        return Fail(Code::kIo, "cannot read {}: {}", *path, std::system_category().message(errno));
      });
}

}  // namespace settle::cli
