#pragma once

#include <string>

namespace settle {

// Who a client is, and how it knows the server. A server with no users needs none of this.
struct Credentials {
  // As `settle user add` made them. To RocketMQ they are the access key and the secret key.
  std::string user;
  std::string secret;

  // For the HTTP API, in place of those. Producers and consumers cannot use one.
  std::string token;

  // Whether to use TLS. The server's certificate is always checked: against the authorities in
  // `ca_file`, a PEM file, or else the system's. Giving `ca_file` turns TLS on. So does sending a
  // secret or a token to the HTTP API of another machine.
  bool tls = false;
  std::string ca_file;

  // Lets a secret or a token go to another machine without TLS.
  bool allow_plaintext = false;
};

}  // namespace settle
