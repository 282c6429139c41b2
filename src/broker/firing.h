#pragma once

#include "broker/decision.h"
#include "broker/transactions.h"

namespace settle::broker {

// Does what a due timer is for, and ends it. `stored` is the timer's message. On failure the timer
// stays set.
Status FireTimer(const Decision& decision, Producers& producers, TimerId id, const Timer& timer,
                 const wire::StoredMessage& stored);

}  // namespace settle::broker
