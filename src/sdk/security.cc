#include "sdk/security.h"

namespace settle::sdk {

Result<Security> Security::Of(const Credentials& credentials) {
  if (credentials.user.empty() != credentials.secret.empty()) {
    return Fail(Code::kInvalid, "credentials need both a user and a secret");
  }
  if (credentials.user.empty() && !credentials.token.empty()) {
    return Fail(Code::kInvalid, "a token is only for the HTTP API; give a user and a secret");
  }
  Security security{credentials.user, credentials.secret};
  if (credentials.tls || !credentials.ca_file.empty()) {
    SETTLE_ASSIGN(security.tls, net::TlsClient::Make(credentials.ca_file));
  }
  return security;
}

}  // namespace settle::sdk
