#pragma once

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <memory>
#include <string>
#include <string_view>

// What this room's users of OpenSSL share.
namespace settle::net {

struct FreeOpenSsl {
  void operator()(BIO* bio) const { BIO_free(bio); }
  void operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
  void operator()(SSL* ssl) const { SSL_free(ssl); }
  void operator()(X509* certificate) const { X509_free(certificate); }
};

template <typename T>
using Owned = std::unique_ptr<T, FreeOpenSsl>;

// `text` must outlive it.
inline Owned<BIO> ReaderOf(std::string_view text) {
  return Owned<BIO>(
      BIO_new_mem_buf(text.empty() ? "" : text.data(), static_cast<int>(text.size())));
}

inline Owned<X509> NextCertificate(BIO& reader) {
  return Owned<X509>(PEM_read_bio_X509(&reader, nullptr, nullptr, nullptr));
}

// Null also if it needs a passphrase, for which OpenSSL would otherwise prompt.
inline Owned<EVP_PKEY> KeyIn(std::string_view pem) {
  pem_password_cb* const refuse = [](char*, int, int, void*) { return -1; };
  return Owned<EVP_PKEY>(PEM_read_bio_PrivateKey(ReaderOf(pem).get(), nullptr, refuse, nullptr));
}

// Empties this thread's queue of errors, and gives the reason for the first.
inline std::string TakeOpenSslError() {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "it cannot be read";
}

}  // namespace settle::net
