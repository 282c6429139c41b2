#pragma once

#include "broker/decision.h"

namespace settle::broker {

// For when the log has gone back. Consumers that are still running may be past a queue's end, and
// would skip what comes next, so the group's are made to return to its logged progress.
void RecallConsumers(const Decision& decision, GroupId id);

}  // namespace settle::broker
