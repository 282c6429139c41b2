#include "cli/server_tls.h"

#include "base/logging.h"
#include "base/small_file.h"

namespace settle::cli {
namespace {

constexpr const char* kAuthorityFolder = "tls";

Result<net::Identity> ReadAuthority(Disk& disk) {
  SETTLE_ASSIGN(std::string certificate, ReadWholeFile(disk, "tls/ca.pem"));
  SETTLE_ASSIGN(std::string key, ReadWholeFile(disk, "tls/ca.key"));
  return net::Identity{std::move(certificate), std::move(key)};
}

Status SaveAuthority(Disk& disk, const net::Identity& authority) {
  SETTLE_TRY(disk.MakeDirectory("tls.new"));
  SETTLE_TRY(WriteWholeFile(disk, "tls.new/ca.pem", authority.certificate));
  SETTLE_TRY(WriteWholeFile(disk, "tls.new/ca.key", authority.key));
  SETTLE_TRY(disk.SyncDirectory("tls.new"));
  SETTLE_TRY(disk.Rename("tls.new", kAuthorityFolder));
  return disk.SyncDirectory("");
}

}  // namespace

Status ServerTls::Open(Disk& disk) {
  if (settings_.tls_certificate.empty()) return UseOwnAuthority(disk);
  description_ = settings_.tls_certificate.string();
  return UseFiles();
}

void ServerTls::Refresh() {
  if (authority_) {
    if (std::chrono::abs(clock_.Wall() - issued_at_) > 24h) (void)Issue();
    return;
  }
  const Status used = UseFiles();
  failures_ = used ? 0 : failures_ + 1;
  // The two files are not replaced at the same instant.
  if (failures_ == 2)
    LogWarning("keeping the old certificate until its files are mended: {}", used.error().message);
}

Result<net::Identity> ServerTls::ReadFiles() const {
  SETTLE_ASSIGN(std::string certificate, ReadSmallFile(settings_.tls_certificate));
  SETTLE_ASSIGN(std::string key, ReadSmallFile(settings_.tls_key));
  return net::Identity{std::move(certificate), std::move(key)};
}

Status ServerTls::UseFiles() {
  SETTLE_ASSIGN(net::Identity identity, ReadFiles());
  const bool first = in_use_.key.empty();
  if (!first && identity.certificate == in_use_.certificate && identity.key == in_use_.key)
    return {};
  Result<net::TlsServer> server = net::TlsServer::Make(identity);
  if (!server) {
    return Fail(Code::kInvalid, "cannot use {} and {}: {}", settings_.tls_certificate.string(),
                settings_.tls_key.string(), server.error().message);
  }
  server_ = std::move(*server);
  in_use_ = std::move(identity);
  if (!first) LogInfo("new connections get the new certificate in {}", description_);
  return {};
}

Status ServerTls::UseOwnAuthority(Disk& disk) {
  description_ = "clients can trust " + disk.FullPath("tls/ca.pem");
  if (!disk.List(kAuthorityFolder)) {
    authority_ = net::MakeAuthority();
    // A full disk must not keep the server from starting.
    if (const Status saved = SaveAuthority(disk, *authority_); !saved) {
      description_ = "with a certificate that no client can verify: " + saved.error().message;
    }
    return Issue();
  }
  const Status issued = ReadAuthority(disk).and_then([this](net::Identity authority) {
    authority_ = std::move(authority);
    return Issue();
  });
  if (issued) return {};
  return Fail(issued.error().code, "{}; remove {} to get another, and give clients its ca.pem",
              issued.error().message, disk.FullPath(kAuthorityFolder));
}

Status ServerTls::Issue() {
  std::set<std::string> hosts = net::OwnHosts();
  hosts.insert(settings_.http_hosts.begin(), settings_.http_hosts.end());
  hosts.erase("*");
  if (settings_.member_address) hosts.insert(settings_.member_address->host);
  if (settings_.advertise) hosts.insert(settings_.advertise->host);
  if (!settings_.bind.IsWildcard()) hosts.insert(settings_.bind.IpText());
  issued_at_ = clock_.Wall();
  SETTLE_ASSIGN(const net::Identity identity, net::IssueCertificate(*authority_, hosts));
  SETTLE_ASSIGN(server_, net::TlsServer::Make(identity));
  return {};
}

}  // namespace settle::cli
