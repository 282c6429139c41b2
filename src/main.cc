#include <csignal>
#include <iostream>
#include <string>
#include <vector>

#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/remote.h"

int main(int argc, char** argv) {
  namespace cli = settle::cli;

  // A reader that goes away, of a socket or of the log, must not end the process.
  std::signal(SIGPIPE, SIG_IGN);

  cli::Remote remote;
  cli::Command program{.name = "settle",
                       .summary = "A durable message broker for RocketMQ clients",
                       .options = remote.Options(),
                       .subcommands = {cli::ServeCommand(),         cli::StatusCommand(remote),
                                       cli::AlarmsCommand(remote),  cli::TopicCommand(remote),
                                       cli::GroupCommand(remote),   cli::SendCommand(remote),
                                       cli::ConsumeCommand(remote), cli::MessageCommand(remote),
                                       cli::TimerCommand(remote),   cli::TransactionCommand(remote),
                                       cli::OutboxCommand(remote),  cli::CallbackCommand(remote),
                                       cli::ParkedCommand(remote),  cli::LockCommand(remote),
                                       cli::UserCommand(remote),    cli::AuditCommand(remote),
                                       cli::ClusterCommand(remote), cli::BackupCommand(remote),
                                       cli::RestoreCommand(),       cli::CheckCommand(),
                                       cli::RepairCommand(),        cli::MigrateCommand(remote),
                                       cli::DemoCommand(),          cli::BenchCommand()}};
  program.subcommands.push_back(cli::CompletionCommand(program));
  program.subcommands.push_back(cli::ManualCommand(program));
  return cli::RunCommandLine(program, std::vector<std::string>(argv + 1, argv + argc), std::cout,
                             std::cerr);
}
