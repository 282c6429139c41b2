#include "base/text.h"
#include "base/times.h"
#include "http/audit.h"
#include "http/handlers.h"
#include "http/paging.h"

namespace settle::http {
namespace {

json::object LockJson(const node::HeldLock& lock) {
  json::object shown{{"name", lock.name},
                     {"token", Raw(lock.token)},
                     {"granted_at", TimeText(lock.granted_at)},
                     {"left_ms", lock.left.count()},
                     {"entries", lock.entries},
                     {"waiters", lock.waiters}};
  SetIfAny(shown, "owner", lock.holder);
  return shown;
}

json::object GrantJson(const node::Grant& grant) {
  return {{"token", Raw(grant.token)}, {"ttl_ms", grant.term.count()}, {"entries", grant.entries}};
}

}  // namespace

Status HandleAcquire(Call& call) {
  Fields& in = call.fields;
  broker::LockRequest request{.name = std::string(call.Part("name")),
                              .term = in.Millis("ttl_ms").value_or(kUsualTerm),
                              .secret = std::string(in.OptionalText("secret")),
                              .request_id = std::string(in.OptionalText("request_id")),
                              .holder = std::string(in.OptionalText("owner")),
                              .min_hold = in.Millis("min_hold_ms").value_or(0ms),
                              .max_hold = in.Millis("max_hold_ms")};
  const Duration wait = in.Millis("wait_ms").value_or(0ms);
  SETTLE_TRY(in.Finish());
  call.node().locks.Acquire(call.connection(), std::move(request), wait,
                            [later = call.Defer()](const Result<node::Grant>& grant) {
                              if (!grant) return later.Refuse(grant.error());
                              json::object answer = GrantJson(*grant);
                              answer["secret"] = grant->secret;
                              answer["waited_ms"] = grant->waited.count();
                              later.Reply(answer);
                            });
  return {};
}

Status HandleRenewLock(Call& call) {
  std::string secret(call.fields.Text("secret"));
  const std::optional<Duration> term = call.fields.Millis("ttl_ms");
  SETTLE_TRY(call.fields.Finish());
  call.node().locks.Renew(std::string(call.Part("name")), std::move(secret), term,
                          call.DeferWith(GrantJson));
  return {};
}

Status HandleRelease(Call& call) {
  std::string secret(call.fields.Text("secret"));
  const std::string_view id = call.fields.OptionalText("request_id");
  SETTLE_TRY(call.fields.Finish());
  call.node().locks.Release(
      std::string(call.Part("name")), std::move(secret),
      id.empty() ? std::nullopt : std::optional<std::string>(id),
      call.DeferWith([](size_t entries) { return json::object{{"entries", entries}}; }));
  return {};
}

Status HandleForceRelease(Call& call) {
  SETTLE_ASSIGN(Signature signature, ReadSignature(call));
  call.node().locks.Free(std::string(call.Part("name")), std::move(signature.actor),
                         std::move(signature.note), call.DeferFinish());
  return {};
}

Status HandleShowLock(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  const std::string_view name = call.Part("name");
  const std::vector<node::HeldLock> found = call.node().locks.List(name, 1);
  if (found.empty() || found.front().name != name) {
    return Fail(Code::kNotFound, "lock {} is not held", Quoted(name));
  }
  call.Reply(LockJson(found.front()));
  return {};
}

Status HandleListLocks(Call& call) {
  const std::string first = std::string(call.fields.OptionalText("after")) + '\0';
  const size_t limit = ReadLimit(call.fields);
  SETTLE_TRY(call.fields.Finish());
  json::array locks;
  for (const node::HeldLock& lock : call.node().locks.List(first, limit)) {
    locks.push_back(LockJson(lock));
  }
  const bool more = locks.size() == limit;
  ReplyWithPage(call, std::move(locks), "name", limit, more);
  return {};
}

}  // namespace settle::http
