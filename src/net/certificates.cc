#include "net/certificates.h"

#include <ifaddrs.h>
#include <netdb.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "base/address.h"
#include "base/check.h"
#include "base/secrets.h"
#include "net/openssl.h"

namespace settle::net {
namespace {

// One certificate in the making, with a new key.
class Draft {
 public:
  Draft(const std::string& name, int days) {
    SETTLE_CHECK(key_ && certificate_);
    X509* draft = certificate_.get();
    X509_set_version(draft, X509_VERSION_3);
    uint64_t serial = 0;
    RandomBytes(sizeof serial).copy(reinterpret_cast<char*>(&serial), sizeof serial);
    ASN1_INTEGER_set_uint64(X509_get_serialNumber(draft), serial | 1);
    // A client's clock may be behind.
    X509_time_adj_ex(X509_getm_notBefore(draft), -7, 0, nullptr);
    X509_time_adj_ex(X509_getm_notAfter(draft), days, 0, nullptr);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(draft), "CN", MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
    X509_set_pubkey(draft, key_.get());
    Extend(NID_subject_key_identifier, "hash", *draft);
  }

  void Extend(int kind, const char* value, X509& issuer) const {
    X509V3_CTX context{};
    X509V3_set_ctx(&context, &issuer, certificate_.get(), nullptr, nullptr, 0);
    X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, &context, kind, value);
    SETTLE_CHECK(extension != nullptr && X509_add_ext(certificate_.get(), extension, -1) == 1);
    X509_EXTENSION_free(extension);
  }

  void NameHosts(const std::set<std::string>& hosts) const {
    GENERAL_NAMES* names = GENERAL_NAMES_new();
    for (const std::string& host : hosts) {
      const int kind = Address::Parse(host, 0) ? GEN_IPADD : GEN_DNS;
      GENERAL_NAME* name = a2i_GENERAL_NAME(nullptr, nullptr, nullptr, kind, host.c_str(), 0);
      if (name != nullptr) sk_GENERAL_NAME_push(names, name);
    }
    X509_add1_ext_i2d(certificate_.get(), NID_subject_alt_name, names, 0, X509V3_ADD_DEFAULT);
    GENERAL_NAMES_free(names);
  }

  Identity Sign(X509& issuer, EVP_PKEY& issuers_key) const {
    X509_set_issuer_name(certificate_.get(), X509_get_subject_name(&issuer));
    SETTLE_CHECK(X509_sign(certificate_.get(), &issuers_key, EVP_sha256()) > 0);
    return {Written([this](BIO* out) { return PEM_write_bio_X509(out, certificate_.get()); }),
            Written([this](BIO* out) {
              return PEM_write_bio_PrivateKey(out, key_.get(), nullptr, nullptr, 0, nullptr,
                                              nullptr);
            })};
  }

  [[nodiscard]] X509& certificate() const { return *certificate_; }
  [[nodiscard]] EVP_PKEY& key() const { return *key_; }

 private:
  static std::string Written(const auto& write) {
    const Owned<BIO> out(BIO_new(BIO_s_mem()));
    SETTLE_CHECK(out && write(out.get()) == 1);
    std::string text(BIO_ctrl_pending(out.get()), '\0');
    BIO_read(out.get(), text.data(), static_cast<int>(text.size()));
    return text;
  }

  Owned<EVP_PKEY> key_{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")};
  Owned<X509> certificate_{X509_new()};
};

}  // namespace

Identity MakeAuthority() {
  // Clients that trust several tell them apart by name.
  const Draft draft("Settle authority " + RandomToken().substr(0, 8), 30 * 365);
  draft.Extend(NID_basic_constraints, "critical,CA:TRUE,pathlen:0", draft.certificate());
  draft.Extend(NID_key_usage, "critical,keyCertSign", draft.certificate());
  return draft.Sign(draft.certificate(), draft.key());
}

Result<Identity> IssueCertificate(const Identity& authority, const std::set<std::string>& hosts) {
  const Owned<X509> issuer = NextCertificate(*ReaderOf(authority.certificate));
  const Owned<EVP_PKEY> key = KeyIn(authority.key);
  if (!issuer || !key || X509_verify(issuer.get(), key.get()) != 1) {
    return Fail(Code::kCorrupt, "the authority is damaged: {}", TakeOpenSslError());
  }
  const Draft draft("Settle", 365);
  draft.Extend(NID_basic_constraints, "critical,CA:FALSE", *issuer);
  draft.Extend(NID_key_usage, "critical,digitalSignature", *issuer);
  draft.Extend(NID_ext_key_usage, "serverAuth", *issuer);
  draft.Extend(NID_authority_key_identifier, "keyid", *issuer);
  draft.NameHosts(hosts);
  return draft.Sign(*issuer, *key);
}

std::set<std::string> OwnHosts() {
  std::set<std::string> hosts = {"localhost", "127.0.0.1", "::1"};
  std::array<char, NI_MAXHOST> text{};
  if (::gethostname(text.data(), text.size() - 1) == 0 && text[0] != '\0')
    hosts.emplace(text.data());
  ifaddrs* interfaces = nullptr;
  if (::getifaddrs(&interfaces) != 0) return hosts;
  for (const ifaddrs* each = interfaces; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr) continue;
    const socklen_t size =
        each->ifa_addr->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
    const int failed =
        ::getnameinfo(each->ifa_addr, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    // An address with a scope means nothing to another machine.
    const std::string_view address = text.data();
    if (failed == 0 && address.find('%') == std::string_view::npos) hosts.emplace(address);
  }
  ::freeifaddrs(interfaces);
  return hosts;
}

}  // namespace settle::net
