#pragma once

#include "cli/command.h"

// The subcommands of `settle`. Each has a file of its own, and is listed in main.cc.

namespace settle::cli {

class Remote;

Command ServeCommand();
Command DemoCommand();
Command BenchCommand();
Command CheckCommand();
Command RepairCommand();
Command RestoreCommand();

// `program` must outlive these, and need not be complete until they run.
Command CompletionCommand(const Command& program);
Command ManualCommand(const Command& program);

// These call a server. `remote` must outlive them.
Command OutboxCommand(Remote& remote);
Command StatusCommand(Remote& remote);
Command ClusterCommand(Remote& remote);
Command AlarmsCommand(Remote& remote);
Command TopicCommand(Remote& remote);
Command GroupCommand(Remote& remote);
Command SendCommand(Remote& remote);
Command ConsumeCommand(Remote& remote);
Command MessageCommand(Remote& remote);
Command TimerCommand(Remote& remote);
Command TransactionCommand(Remote& remote);
Command CallbackCommand(Remote& remote);
Command ParkedCommand(Remote& remote);
Command LockCommand(Remote& remote);
Command AuditCommand(Remote& remote);
Command UserCommand(Remote& remote);
Command BackupCommand(Remote& remote);
Command MigrateCommand(Remote& remote);

}  // namespace settle::cli
