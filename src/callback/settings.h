#pragma once

#include <string_view>

#include "base/result.h"
#include "broker/callbacks.h"
#include "callback/address_guard.h"

namespace settle::callback {

// Checks a callback's URL and secret, makes a secret if it has none, and gives it the schedule that
// `retry` names. It looks no name up: those are checked at each connection.
// Fails with kInvalid, and names the field.
Result<broker::NewCallback> Complete(broker::NewCallback added, std::string_view retry,
                                     const AddressGuard& guard);

}  // namespace settle::callback
