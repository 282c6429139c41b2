#include "cli/first_admin.h"

#include "base/logging.h"
#include "broker/users.h"

namespace settle::cli {

Status SecureAtStart(const Settings& settings, node::Ledger& ledger) {
  const bool open = ledger.state().users.empty();
  if (settings.admin_secret.empty()) return open ? CheckMayBeOpen(settings) : Status();
  if (!open && !settings.reset_admin) return {};
  SETTLE_TRY(ledger.Decide([&settings](const broker::Decision& decision) {
    return broker::ResetAdmin(decision, settings.admin_secret, {"settle serve"});
  }));
  if (settings.reset_admin) {
    LogWarning("user '{}' has been reset; start without --reset-admin next time",
               broker::kFirstAdmin);
  }
  return {};
}

Status CheckMayBeOpen(const Settings& settings) {
  if (settings.bind.IsLoopback() || settings.insecure) return {};
  return Fail(Code::kInvalid,
              "with no users, listening on {} would let anyone who can reach it read and change "
              "every message; set SETTLE_ADMIN_SECRET to make the user 'admin', or add --insecure "
              "(or SETTLE_INSECURE=true) if you trust that network",
              settings.bind.IpText());
}

}  // namespace settle::cli
