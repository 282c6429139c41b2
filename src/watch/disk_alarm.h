#pragma once

#include "node/node.h"
#include "watch/alarms.h"

namespace settle::watch {

// Warns as the disk nears its reserve, and is critical while sends are refused. It names what
// holds the space: a group, a topic, or other files.
void CheckDisk(node::Node& node, Concerns& out);

}  // namespace settle::watch
