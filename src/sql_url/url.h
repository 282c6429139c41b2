#pragma once

#include <memory>
#include <string_view>

#include "sql/connection.h"
#include "sql/location.h"

// Databases by URL. This links every driver.
namespace settle::sql {

// sqlite:PATH, or postgres:// or mysql:// and [USER[:PASSWORD]@]HOST[:PORT]/DATABASE[?OPTIONS].
// Beyond this machine, sslmode is verify-full unless given. An error never shows the password, and
// reads on from the URL's name: "--outbox" + " must start with sqlite:, postgres:// or mysql://".
Result<Location> ParseUrl(std::string_view url);

// Fails with kUnavailable.
Result<std::unique_ptr<Connection>> Open(Location location);

// Both.
Result<std::unique_ptr<Connection>> Open(std::string_view url);

}  // namespace settle::sql
