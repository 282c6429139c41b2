#pragma once

#include <vector>

#include "remoting/connection.h"

namespace settle::remoting {

// Has the request's handler serve it. Returns false if it must be offered again when the disk has
// room.
bool Dispatch(Connection& connection, const wire::Frame& request);

std::vector<wire::RequestCode> ServedRequests();

}  // namespace settle::remoting
