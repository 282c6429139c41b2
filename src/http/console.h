#pragma once

#include <optional>

#include "http/request.h"
#include "http/response.h"
#include "http/target.h"

namespace settle::http {

// The file of the console that `request` asks for, if any. They hold nothing of this server's, so
// anyone may have them, and a link on another site can lead to them.
std::optional<Response> ConsoleFile(const Request& request, const Target& target);

}  // namespace settle::http
