#include "http/routes.h"

#include <array>

#include "http/handlers.h"

namespace settle::http {

std::span<const Route> AllRoutes() {
  using enum Input;
  using enum Permission;
  // clang-format off
  static constexpr auto kRoutes = std::to_array<Route>({
      {"POST",   "/v1/topics/{topic}/messages",               kQuery,    kSend,    HandleSend},
      {"POST",   "/v1/topics/{topic}/groups/{group}/receive", kJsonBody, kConsume, HandleReceive},
      {"POST",   "/v1/topics/{topic}/groups/{group}/ack",     kJsonBody, kConsume, HandleAck},
      {"POST",   "/v1/topics/{topic}/groups/{group}/extend",  kJsonBody, kConsume, HandleExtend},
      {"POST",   "/v1/topics/{topic}/groups/{group}/nack",    kJsonBody, kConsume, HandleNack},
      {"GET",    "/v1/groups/{group}/horizon",                kQuery,    kGroup,   HandleShowHorizon},

      {"POST",   "/v1/locks/{name}/acquire",                  kJsonBody, kLock,    HandleAcquire},
      {"POST",   "/v1/locks/{name}/release",                  kJsonBody, kLock,    HandleRelease},
      {"POST",   "/v1/locks/{name}/renew",                    kJsonBody, kLock,    HandleRenewLock},
      {"POST",   "/v1/locks/{name}/force-release",            kJsonBody, kAdmin,   HandleForceRelease},
      {"GET",    "/v1/locks/{name}",                          kQuery,    kLock,    HandleShowLock},
      {"GET",    "/v1/locks",                                 kQuery,    kMonitor, HandleListLocks},

      {"POST",   "/v1/claims/{key}/claim",                    kJsonBody, kClaim,   HandleClaim},
      {"POST",   "/v1/claims/{key}/complete",                 kJsonBody, kClaim,   HandleCompleteClaim},
      {"POST",   "/v1/claims/{key}/renew",                    kJsonBody, kClaim,   HandleRenewClaim},
      {"POST",   "/v1/claims/{key}/abandon",                  kJsonBody, kClaim,   HandleAbandonClaim},
      {"POST",   "/v1/tokens",                                kJsonBody, kClaim,   HandleIssueToken},
      {"POST",   "/v1/tokens/{token}/spend",                  kJsonBody, kClaim,   HandleSpendToken},

      {"GET",    "/v1/callbacks",                             kQuery,    kAdmin,   HandleListCallbacks},
      {"POST",   "/v1/callbacks",                             kJsonBody, kAdmin,   HandleAddCallback},
      {"GET",    "/v1/callbacks/{name}",                      kQuery,    kAdmin,   HandleShowCallback},
      {"DELETE", "/v1/callbacks/{name}",                      kQuery,    kAdmin,   HandleRemoveCallback},
      {"POST",   "/v1/callbacks/{name}/pause",                kJsonBody, kAdmin,   HandlePauseCallback},
      {"POST",   "/v1/callbacks/{name}/resume",               kJsonBody, kAdmin,   HandleResumeCallback},
      {"POST",   "/v1/callbacks/{name}/change",               kJsonBody, kAdmin,   HandleChangeCallback},
      {"POST",   "/v1/callbacks/{name}/rotate",               kJsonBody, kAdmin,   HandleRotateSecret},
      {"GET",    "/v1/callbacks/{name}/attempts",             kQuery,    kAdmin,   HandleListAttempts},

      {"GET",    "/v1/parked",                                kQuery,    kAdmin,   HandleListParked},
      {"GET",    "/v1/parked/{id}",                           kQuery,    kAdmin,   HandleShowParked},
      {"POST",   "/v1/parked/{id}/retry",                     kJsonBody, kAdmin,   HandleRetryParked},
      {"POST",   "/v1/parked/{id}/resolve",                   kJsonBody, kAdmin,   HandleResolveParked},
      {"POST",   "/v1/parked/{id}/discard",                   kJsonBody, kAdmin,   HandleDiscardParked},
      {"GET",    "/v1/audit",                                 kQuery,    kAdmin,   HandleListAudit},
      {"POST",   "/v1/parked-retries",                        kJsonBody, kAdmin,   HandleStartRedrive},
      {"GET",    "/v1/parked-retries",                        kQuery,    kAdmin,   HandleListRedrives},
      {"GET",    "/v1/parked-retries/{id}",                   kQuery,    kAdmin,   HandleShowRedrive},
      {"POST",   "/v1/parked-retries/{id}/stop",              kJsonBody, kAdmin,   HandleStopRedrive},

      {"GET",    "/v1/status",                                kQuery,    kMonitor, HandleShowStatus},
      {"GET",    "/v1/cluster",                               kQuery,    kMonitor, HandleShowCluster},
      {"GET",    "/v1/topics",                                kQuery,    kMonitor, HandleListTopics},
      {"POST",   "/v1/topics",                                kJsonBody, kAdmin,   HandleCreateTopic},
      {"GET",    "/v1/topics/{topic}",                        kQuery,    kTopic,   HandleShowTopic},
      {"PATCH",  "/v1/topics/{topic}",                        kJsonBody, kAdmin,   HandleChangeTopic},
      {"DELETE", "/v1/topics/{topic}",                        kQuery,    kAdmin,   HandleDeleteTopic},
      {"GET",    "/v1/groups",                                kQuery,    kMonitor, HandleListGroups},
      {"POST",   "/v1/groups",                                kJsonBody, kAdmin,   HandleCreateGroup},
      {"GET",    "/v1/groups/{group}",                        kQuery,    kGroup,   HandleShowGroup},
      {"PATCH",  "/v1/groups/{group}",                        kJsonBody, kAdmin,   HandleChangeGroup},
      {"DELETE", "/v1/groups/{group}",                        kQuery,    kAdmin,   HandleDeleteGroup},
      {"GET",    "/v1/groups/{group}/diagnosis",              kQuery,    kMonitor, HandleDiagnose},
      {"POST",   "/v1/groups/{group}/park",                   kJsonBody, kAdmin,   HandleParkBlocker},
      {"POST",   "/v1/groups/{group}/seek",                   kJsonBody, kAdmin,   HandleSeek},
      {"POST",   "/v1/groups/{group}/release",               kJsonBody, kAdmin,   HandleReleaseHold},

      {"GET",    "/healthz",                                 kQuery,    kAnyone,  HandleHealth},
      {"GET",    "/readyz",                                  kQuery,    kAnyone,  HandleReadiness},
      {"GET",    "/metrics",                                 kQuery,    kMonitor, HandleMetrics},
      {"GET",    "/v1/alarms",                               kQuery,    kMonitor, HandleListAlarms},
      {"GET",    "/v1/history",                              kQuery,    kMonitor, HandleShowHistory},

      {"GET",    "/v1/messages",                              kQuery,    kAdmin,   HandleFindMessages},
      {"GET",    "/v1/messages/{position}",                   kQuery,    kAdmin,   HandleShowMessage},
      {"GET",    "/v1/messages/{position}/body",              kQuery,    kAdmin,   HandleShowBody},
      {"GET",    "/v1/messages/{position}/journey",           kQuery,    kAdmin,   HandleShowJourney},
      {"GET",    "/v1/timers",                                kQuery,    kMonitor, HandleListTimers},
      {"POST",   "/v1/timers/{id}/cancel",                    kJsonBody, kAdmin,   HandleCancelTimer},
      {"GET",    "/v1/transactions",                          kQuery,    kMonitor, HandleListTransactions},
      {"POST",   "/v1/transactions/{id}/commit",              kJsonBody, kAdmin,   HandleCommit},
      {"POST",   "/v1/transactions/{id}/rollback",            kJsonBody, kAdmin,   HandleRollBack},

      {"GET",    "/v1/session",                               kQuery,    kAnyone,  HandleShowSession},
      {"POST",   "/v1/session",                               kJsonBody, kAnyone,  HandleLogIn},
      {"DELETE", "/v1/session",                               kQuery,    kAnyone,  HandleLogOut},
      {"GET",    "/v1/users",                                 kQuery,    kAdmin,   HandleListUsers},
      {"POST",   "/v1/users",                                 kJsonBody, kAdmin,   HandleAddUser},
      {"GET",    "/v1/users/{name}",                          kQuery,    kAdmin,   HandleShowUser},
      {"DELETE", "/v1/users/{name}",                          kQuery,    kAdmin,   HandleRemoveUser},
      {"POST",   "/v1/users/{name}/grant",                    kJsonBody, kAdmin,   HandleGrantRights},
      {"POST",   "/v1/users/{name}/revoke",                   kJsonBody, kAdmin,   HandleRevokeRights},
      {"POST",   "/v1/users/{name}/rotate",                   kJsonBody, kAdmin,   HandleRotateUser},
      {"POST",   "/v1/users/{name}/tokens",                   kJsonBody, kAdmin,   HandleAddAccessToken},
      {"DELETE", "/v1/users/{name}/tokens/{token}",           kQuery,    kAdmin,   HandleRemoveAccessToken},

      {"GET",    "/v1/outboxes",                              kQuery,    kMonitor, HandleListOutboxes},
      {"POST",   "/v1/backups",                               kJsonBody, kAdmin,   HandleBeginBackup},
      {"GET",    "/v1/backups/{id}/{piece}",                  kQuery,    kAdmin,   HandleReadBackup},
      {"DELETE", "/v1/backups/{id}",                          kQuery,    kAdmin,   HandleEndBackup},
      {"GET",    "/v1/import",                                kQuery,    kAdmin,   HandleShowImport},
      {"POST",   "/v1/import",                                kQuery,    kAdmin,   HandleImportStep},
      {"GET",    "/v1/openapi.json",                          kQuery,    kAnyone,  HandleOpenApi},
  });
  // clang-format on
  return kRoutes;
}

}  // namespace settle::http
