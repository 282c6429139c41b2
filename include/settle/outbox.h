#pragma once

#include "settle/database.h"
#include "settle/message.h"

namespace settle {

// Adds a row to settle_outbox, as part of the transaction that is open, if any. Settle's relay
// makes exactly one message of it if that commits, and none if not. A message that a producer would
// refuse fails in the same way, before the database is touched. All but its body must be UTF-8.
// Link settle::outbox.
//
// As a producer's fallback, on a connection of its own:
//   .fallback = [&](const Message& message) { return Publish(database, message); }
Status Publish(Database& database, const Message& message);

}  // namespace settle
