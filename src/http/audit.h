#pragma once

#include "broker/audit.h"
#include "http/call.h"

namespace settle::http {

using broker::Signature;

// Reads the fields, of which there may be no others. The actor is the user. On a server with no
// users, it is who the caller says they are, or else their address.
Result<Signature> ReadSignature(Call& call);

}  // namespace settle::http
