#include "http/authentication.h"
#include "http/handlers.h"
#include "http/users.h"

// The console's login.
namespace settle::http {
namespace {

Response SessionResponse(Connection& connection, const broker::Caller& caller) {
  const broker::User* user = caller.user();
  const bool secured = user != nullptr || caller.must_log_in();
  json::object shown{{"secured", secured},
                     {"admin", caller.May(broker::Right::Kind::kAdmin)},
                     {"monitor", caller.May(broker::Right::Kind::kMonitor)},
                     {"rights", user != nullptr ? RightsJson(*user) : json::array()},
                     {"https_required", secured && NeedsHttps(connection)}};
  SetIfAny(shown, "user", caller.name());
  return {.body = ToText(shown)};
}

std::string SetCookie(const Connection& connection, std::string_view value, Duration life) {
  return fmt::format("Set-Cookie: {}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}\r\n",
                     CookieName(connection), value, life / 1s,
                     connection.encrypted() ? "; Secure" : "");
}

}  // namespace

Status HandleShowSession(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  call.Send(SessionResponse(call.connection(), call.caller), Timing::kAtOnce);
  return {};
}

Status HandleLogIn(Call& call) {
  const std::string_view name = call.fields.Text("user");
  const std::string_view secret = call.fields.Text("secret");
  SETTLE_TRY(call.fields.Finish());
  Connection& connection = call.connection();
  const Authenticated caller = AuthenticateSecret(connection, name, secret);
  if (!caller) {
    call.Send(ToResponse(caller.error()), Timing::kAtOnce);
    return {};
  }
  const std::string cookie =
      connection.service().logins.Begin(*caller->user(), call.node().ledger.clock().Mono());
  Response response = SessionResponse(connection, *caller);
  response.headers = SetCookie(connection, cookie, Logins::kLife);
  call.Send(response, Timing::kAtOnce);
  return {};
}

Status HandleLogOut(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  Connection& connection = call.connection();
  connection.service().logins.End(FindCookie(connection, call.request));
  call.Send({.headers = SetCookie(connection, "", 0s), .body = "{}\n"}, Timing::kAtOnce);
  return {};
}

}  // namespace settle::http
