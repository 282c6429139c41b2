#pragma once

#include "cli/settings.h"
#include "node/ledger.h"

namespace settle::cli {

// Makes the admin that the settings give a secret for, if there are no users or they say to reset
// it. Fails if the server would then be open to a network by mistake. Call it before serving.
Status SecureAtStart(const Settings& settings, node::Ledger& ledger);

// Fails unless a server with no users may listen where the settings say.
Status CheckMayBeOpen(const Settings& settings);

}  // namespace settle::cli
