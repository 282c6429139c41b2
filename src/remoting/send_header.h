#pragma once

#include "broker/sending.h"
#include "remoting/call.h"

namespace settle::remoting {

// The header of a send or a reply, in either spelling. It points into the call.
struct SendHeader {
  broker::SendRequest request;  // Without its messages.
  wire::BatchEntry whole;       // The message, or the batch as if it were one.
};

Result<SendHeader> ReadSendHeader(Call& call, bool short_names);

}  // namespace settle::remoting
