#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "net/tls.h"
#include "settle/credentials.h"

namespace settle::sdk {

// Credentials, checked and ready for connections to use.
struct Security {
  static Result<Security> Of(const Credentials& credentials);

  std::string user;  // If there is one, requests are signed.
  std::string secret;
  std::optional<net::TlsClient> tls;
};

}  // namespace settle::sdk
