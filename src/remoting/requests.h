#pragma once

#include "remoting/connection.h"

namespace settle::remoting {

// Has the request's handler serve it. Returns false if it must be offered again when the disk has
// room.
bool Dispatch(Connection& connection, const wire::Frame& request);

}  // namespace settle::remoting
