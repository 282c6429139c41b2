#pragma once

#include <memory>
#include <string>

#include "net/certificates.h"
#include "net/socket.h"

struct ssl_ctx_st;

// TLS 1.2 and 1.3, as sockets around sockets. The handshake goes on inside Read(), so a stream's
// limits on time and memory hold for it too. Each `loop` must outlive the socket.
namespace settle::net {

class TlsServer {
 public:
  // Fails if either part cannot be read, or they do not belong together.
  static Result<TlsServer> Make(const Identity& identity);

  // Speaks TLS if the peer's first byte begins a handshake. Otherwise bytes pass unchanged, or
  // without `allow_plaintext`, reading fails. The socket may outlive this.
  [[nodiscard]] std::unique_ptr<Socket> Accept(Loop& loop, std::unique_ptr<Socket> socket,
                                               bool allow_plaintext) const;

 private:
  std::shared_ptr<ssl_ctx_st> context_;
};

class TlsClient {
 public:
  // Trusts the authorities in this PEM file, or with none, the system's.
  static Result<TlsClient> Make(const std::string& ca_file);

  // Reading fails, and nothing is written, unless the peer has a certificate for `host`.
  [[nodiscard]] std::unique_ptr<Socket> Connect(Loop& loop, std::unique_ptr<Socket> socket,
                                                const std::string& host) const;

 private:
  std::shared_ptr<ssl_ctx_st> context_;
};

// TLS 1.3 in which each end proves that it has the same secret, and needs no certificate. It must
// outlive its sockets.
class SharedKeyTls {
 public:
  enum class Side : uint8_t { kDialling, kAccepting };

  // `secret` must be too random to guess.
  explicit SharedKeyTls(std::string_view secret);

  [[nodiscard]] std::unique_ptr<Socket> Wrap(Loop& loop, std::unique_ptr<Socket> socket,
                                             Side side) const;

 private:
  std::shared_ptr<std::string> key_;
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace settle::net
