#pragma once

#include <functional>
#include <string>

#include "offline/quiet_node.h"

// Brings the broker's state into line with a log that has been patched.
namespace settle::offline {

// Takes one line of a report.
using Report = std::function<void(const std::string&)>;

// Ends each timer, transaction, parked entry and lease whose message is gone. The inspection has
// listed them.
Status EndLostHolds(QuietNode& node);

// Queues again the messages that Patch() has rescued, and reports those that it cannot.
Status RequeueRescued(QuietNode& node, Disk& disk, const Report& report);

}  // namespace settle::offline
