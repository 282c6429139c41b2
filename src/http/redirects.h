#pragma once

#include <optional>

#include "http/call.h"
#include "http/routes.h"

namespace settle::http {

// If the request is about a topic, lock or claim that another replica group has, says where.
std::optional<Response> RedirectFor(const Route& route, const Call& call);

}  // namespace settle::http
