#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "http/request.h"

namespace settle::http {

// A page on any site can make its visitor's browser send requests to a server on loopback, or by
// rebinding its own name in DNS, read the replies too. This refuses both, and costs other clients
// nothing. Numeric addresses and "localhost" cannot be rebound, and need not be in `allowed_hosts`.
// `authority` is the target's, if it has one.
Status CheckNotFromOtherSite(const Request& request, std::string_view authority,
                             std::span<const std::string> allowed_hosts);

}  // namespace settle::http
