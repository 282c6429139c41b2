#include "net/tls.h"

#include <openssl/x509v3.h>

#include "base/bytes.h"
#include "base/check.h"
#include "base/secrets.h"
#include "net/openssl.h"
#include "net/tls_socket.h"
#include "net/wrapped_socket.h"

namespace settle::net {
namespace {

std::shared_ptr<SSL_CTX> NewTlsContext(const SSL_METHOD* method) {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(method), SSL_CTX_free);
  SETTLE_CHECK(context != nullptr);
  SSL_CTX* settings = context.get();
  SSL_CTX_set_min_proto_version(settings, TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(settings, "ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_ciphersuites(
      settings, "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256");
  SSL_CTX_set_options(settings, SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE);
  SSL_CTX_set_session_cache_mode(settings, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_read_ahead(settings, 1);
  SSL_CTX_set_default_read_buffer_len(settings, TlsSocket::kChunkBytes);
  return context;
}

// gRPC clients offer only HTTP/2, and insist on an answer. Any that can do without get none.
int ChooseProtocol(SSL* /*ssl*/, const unsigned char** chosen, unsigned char* chosen_size,
                   const unsigned char* offered, unsigned int offered_size, void* /*unused*/) {
  constexpr std::string_view kHttp2 = "h2";
  std::string_view found;
  for (ByteReader in({reinterpret_cast<const char*>(offered), offered_size}); !in.rest().empty();) {
    const std::string_view name = in.Sized<uint8_t>();
    if (name.starts_with("http/1")) return SSL_TLSEXT_ERR_NOACK;
    if (name == kHttp2) found = name;
  }
  if (found.empty()) return SSL_TLSEXT_ERR_NOACK;
  *chosen = reinterpret_cast<const unsigned char*>(found.data());
  *chosen_size = found.size();
  return SSL_TLSEXT_ERR_OK;
}

unsigned CopyKey(SSL* ssl, unsigned char* to, unsigned room) {
  const auto* key = static_cast<const std::string*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl)));
  return static_cast<unsigned>(key->copy(reinterpret_cast<char*>(to), room));
}

// Does not yet know which it is, and then is a TlsSocket or the socket that it was given.
class EitherSocket final : public WrappedSocket {
 public:
  EitherSocket(Loop& loop, std::unique_ptr<Socket> socket, std::shared_ptr<SSL_CTX> context,
               bool allow_plaintext)
      : WrappedSocket(std::move(socket)),
        loop_(loop),
        context_(std::move(context)),
        allow_plaintext_(allow_plaintext) {}

  Result<size_t> Read(std::span<char> into) override {
    return context_ ? ReadFirst(into) : inner->Read(into);
  }

 private:
  // No frame and no HTTP request starts as a handshake does.
  Result<size_t> ReadFirst(std::span<char> into) {
    SETTLE_ASSIGN(const size_t read, inner->Read(into));
    if (read == 0) return 0;
    const std::shared_ptr<SSL_CTX> context = std::move(context_);
    if (into[0] != SSL3_RT_HANDSHAKE) {
      if (allow_plaintext_) return read;
      return Fail(Code::kForbidden, "it did not use TLS, and --plaintext is none");
    }
    Owned<SSL> ssl(SSL_new(context.get()));
    SETTLE_CHECK(ssl != nullptr);
    SSL_set_accept_state(ssl.get());
    inner = std::make_unique<TlsSocket>(loop_, std::move(inner), std::move(ssl),
                                        std::string(into.data(), read));
    return inner->Read(into);
  }

  Loop& loop_;
  std::shared_ptr<SSL_CTX> context_;  // Until the first byte.
  bool allow_plaintext_;
};

}  // namespace

Result<TlsServer> TlsServer::Make(const Identity& identity) {
  TlsServer server;
  server.context_ = NewTlsContext(TLS_server_method());
  SSL_CTX* context = server.context_.get();
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);  // Most connections are idle.
  SSL_CTX_set_alpn_select_cb(context, ChooseProtocol, nullptr);
  const Owned<BIO> chain = ReaderOf(identity.certificate);
  const Owned<X509> own = NextCertificate(*chain);
  if (!own || SSL_CTX_use_certificate(context, own.get()) != 1) {
    return Fail(Code::kInvalid, "that is no usable certificate in PEM: {}", TakeOpenSslError());
  }
  while (const Owned<X509> issuer = NextCertificate(*chain)) {
    SSL_CTX_add1_chain_cert(context, issuer.get());
  }
  ERR_clear_error();
  const Owned<EVP_PKEY> key = KeyIn(identity.key);
  if (!key) {
    return Fail(Code::kInvalid, "that is no key in PEM without a passphrase: {}",
                TakeOpenSslError());
  }
  if (SSL_CTX_use_PrivateKey(context, key.get()) != 1 || SSL_CTX_check_private_key(context) != 1) {
    return Fail(Code::kInvalid, "the key is not the certificate's: {}", TakeOpenSslError());
  }
  return server;
}

std::unique_ptr<Socket> TlsServer::Accept(Loop& loop, std::unique_ptr<Socket> socket,
                                          bool allow_plaintext) const {
  return std::make_unique<EitherSocket>(loop, std::move(socket), context_, allow_plaintext);
}

Result<TlsClient> TlsClient::Make(const std::string& ca_file) {
  TlsClient client;
  client.context_ = NewTlsContext(TLS_client_method());
  SSL_CTX* context = client.context_.get();
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  const int loaded = ca_file.empty() ? SSL_CTX_set_default_verify_paths(context)
                                     : SSL_CTX_load_verify_file(context, ca_file.c_str());
  if (loaded == 1) return client;
  return Fail(Code::kInvalid, "the CA file '{}' is unusable: {}", ca_file, TakeOpenSslError());
}

std::unique_ptr<Socket> TlsClient::Connect(Loop& loop, std::unique_ptr<Socket> socket,
                                           const std::string& host) const {
  SETTLE_CHECK(!host.empty());  // It would turn the check off.
  Owned<SSL> ssl(SSL_new(context_.get()));
  SETTLE_CHECK(ssl != nullptr);
  // This takes a numeric address too.
  SETTLE_CHECK(SSL_set1_host(ssl.get(), host.c_str()) == 1);
  if (!Address::Parse(host, 0)) {
    std::string name = host;
    SSL_ctrl(ssl.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, name.data());
  }
  SSL_set_connect_state(ssl.get());
  return std::make_unique<TlsSocket>(loop, std::move(socket), std::move(ssl), "");
}

SharedKeyTls::SharedKeyTls(std::string_view secret)
    : key_(std::make_shared<std::string>(Sha256(secret))), context_(NewTlsContext(TLS_method())) {
  SSL_CTX* context = context_.get();
  SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
  SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256");
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_app_data(context, key_.get());
  SSL_CTX_set_psk_server_callback(context, [](SSL* ssl, const char*, unsigned char* key,
                                              unsigned room) { return CopyKey(ssl, key, room); });
  SSL_CTX_set_psk_client_callback(
      context, [](SSL* ssl, const char*, char* identity, unsigned identity_room, unsigned char* key,
                  unsigned room) {
        OPENSSL_strlcpy(identity, "member", identity_room);
        return CopyKey(ssl, key, room);
      });
}

std::unique_ptr<Socket> SharedKeyTls::Wrap(Loop& loop, std::unique_ptr<Socket> socket,
                                           Side side) const {
  Owned<SSL> ssl(SSL_new(context_.get()));
  SETTLE_CHECK(ssl != nullptr);
  // It trusts no authority, so a server that offers a certificate instead is refused.
  if (side == Side::kDialling) SSL_set_verify(ssl.get(), SSL_VERIFY_PEER, nullptr);
  side == Side::kDialling ? SSL_set_connect_state(ssl.get()) : SSL_set_accept_state(ssl.get());
  return std::make_unique<TlsSocket>(loop, std::move(socket), std::move(ssl), "");
}

}  // namespace settle::net
