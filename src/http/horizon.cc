#include "node/horizon.h"

#include "http/handlers.h"

namespace settle::http {

Status HandleShowHorizon(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  node::Ledger& ledger = call.node().ledger;
  node::FindHorizon(
      ledger, call.Part("group"), [later = call.Defer(), &ledger](const Result<WallTime>& horizon) {
        if (!horizon) return later.Refuse(horizon.error());
        later.Reply(
            {{"horizon_ms", ToMillis(*horizon)}, {"now_ms", ToMillis(ledger.clock().Wall())}});
      });
  return {};
}

}  // namespace settle::http
