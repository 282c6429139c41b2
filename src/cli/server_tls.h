#pragma once

#include <optional>

#include "base/disk.h"
#include "cli/settings.h"
#include "net/tls.h"

namespace settle::cli {

// Keeps the server's certificate current. It is the one in the settings' files. With none, it is
// issued for this server's names by an authority in the data directory, which clients can trust
// once and for all.
class ServerTls {
 public:
  // Both must outlive this.
  ServerTls(const Settings& settings, const Clock& clock) : settings_(settings), clock_(clock) {}

  Status Open(Disk& disk);

  // Takes up files that have changed, and renews a certificate of its own. A failure leaves the
  // last good one in use. Call it about once a second.
  void Refresh();

  [[nodiscard]] const net::TlsServer& server() const { return server_; }

  // For the person who starts the server.
  [[nodiscard]] const std::string& description() const { return description_; }

 private:
  [[nodiscard]] Result<net::Identity> ReadFiles() const;
  Status UseFiles();
  Status UseOwnAuthority(Disk& disk);
  Status Issue();

  const Settings& settings_;
  const Clock& clock_;
  net::TlsServer server_;
  std::string description_;

  net::Identity in_use_;  // If it is from files.
  int failures_ = 0;      // In a row.

  std::optional<net::Identity> authority_;
  WallTime issued_at_;
};

}  // namespace settle::cli
