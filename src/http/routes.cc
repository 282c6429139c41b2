#include "http/routes.h"

#include <array>

#include "http/handlers.h"

namespace settle::http {

std::span<const Route> AllRoutes() {
  using enum Input;
  // clang-format off
  static constexpr auto kRoutes = std::to_array<Route>({
      {"POST",   "/v1/topics/{topic}/messages",               kQuery,    HandleSend},
      {"POST",   "/v1/topics/{topic}/groups/{group}/receive", kJsonBody, HandleReceive},
      {"POST",   "/v1/topics/{topic}/groups/{group}/ack",     kJsonBody, HandleAck},
      {"POST",   "/v1/topics/{topic}/groups/{group}/extend",  kJsonBody, HandleExtend},
      {"POST",   "/v1/topics/{topic}/groups/{group}/nack",    kJsonBody, HandleNack},
      {"GET",    "/v1/groups/{group}/horizon",                kQuery,    HandleShowHorizon},

      {"POST",   "/v1/locks/{name}/acquire",                  kJsonBody, HandleAcquire},
      {"POST",   "/v1/locks/{name}/release",                  kJsonBody, HandleRelease},
      {"POST",   "/v1/locks/{name}/renew",                    kJsonBody, HandleRenewLock},
      {"POST",   "/v1/locks/{name}/force-release",            kJsonBody, HandleForceRelease},
      {"GET",    "/v1/locks/{name}",                          kQuery,    HandleShowLock},
      {"GET",    "/v1/locks",                                 kQuery,    HandleListLocks},

      {"POST",   "/v1/claims/{key}/claim",                    kJsonBody, HandleClaim},
      {"POST",   "/v1/claims/{key}/complete",                 kJsonBody, HandleCompleteClaim},
      {"POST",   "/v1/claims/{key}/renew",                    kJsonBody, HandleRenewClaim},
      {"POST",   "/v1/claims/{key}/abandon",                  kJsonBody, HandleAbandonClaim},
      {"POST",   "/v1/tokens",                                kJsonBody, HandleIssueToken},
      {"POST",   "/v1/tokens/{token}/spend",                  kJsonBody, HandleSpendToken},

      {"GET",    "/v1/callbacks",                             kQuery,    HandleListCallbacks},
      {"POST",   "/v1/callbacks",                             kJsonBody, HandleAddCallback},
      {"GET",    "/v1/callbacks/{name}",                      kQuery,    HandleShowCallback},
      {"DELETE", "/v1/callbacks/{name}",                      kQuery,    HandleRemoveCallback},
      {"POST",   "/v1/callbacks/{name}/pause",                kJsonBody, HandlePauseCallback},
      {"POST",   "/v1/callbacks/{name}/resume",               kJsonBody, HandleResumeCallback},
      {"POST",   "/v1/callbacks/{name}/rotate",               kJsonBody, HandleRotateSecret},
      {"GET",    "/v1/callbacks/{name}/attempts",             kQuery,    HandleListAttempts},

      {"GET",    "/v1/parked",                                kQuery,    HandleListParked},
      {"GET",    "/v1/parked/{id}",                           kQuery,    HandleShowParked},
      {"POST",   "/v1/parked/{id}/retry",                     kJsonBody, HandleRetryParked},
      {"POST",   "/v1/parked/{id}/resolve",                   kJsonBody, HandleResolveParked},
      {"POST",   "/v1/parked/{id}/discard",                   kJsonBody, HandleDiscardParked},
      {"GET",    "/v1/audit",                                 kQuery,    HandleListAudit},

      {"GET",    "/v1/outboxes",                              kQuery,    HandleListOutboxes},
      {"POST",   "/v1/backups",                               kJsonBody, HandleBeginBackup},
      {"GET",    "/v1/backups/{id}/{piece}",                  kQuery,    HandleReadBackup},
      {"DELETE", "/v1/backups/{id}",                          kQuery,    HandleEndBackup},
      {"GET",    "/v1/openapi.json",                          kQuery,    HandleOpenApi},
  });
  // clang-format on
  return kRoutes;
}

}  // namespace settle::http
