#include "http/authentication.h"

#include "base/base64.h"
#include "base/text.h"
#include "broker/users.h"

namespace settle::http {
namespace {

tl::unexpected<Problem> Unauthenticated(std::string why) {
  return tl::unexpected(Problem{{Code::kForbidden, std::move(why)}, 401});
}

tl::unexpected<Problem> SentInTheClear() {
  return tl::unexpected(Problem{
      {Code::kForbidden,
       "credentials from another machine need https, on this same port; behind a proxy that "
       "ends TLS, start the server with --plaintext all"}});
}

Authenticated CallerIfAny(Connection& connection, const broker::User* user, const char* otherwise) {
  if (user == nullptr) return Unauthenticated(otherwise);
  return broker::Caller(connection.service().node.ledger.state(), user);
}

}  // namespace

Authenticated Authenticate(Connection& connection, const Request& request) {
  const node::Ledger& ledger = connection.service().node.ledger;
  const broker::State& state = ledger.state();
  if (state.users.empty()) return broker::Caller(state, nullptr);

  std::string_view value = request.FindHeader("Authorization").value_or("");
  const std::string_view scheme = TakeUntil(value, " ");
  const std::string_view cookie = scheme.empty() ? FindCookie(connection, request) : "";
  if (scheme.empty() && cookie.empty()) {
    return Unauthenticated("this server needs credentials: a token, or a user's name and secret");
  }
  if (NeedsHttps(connection)) return SentInTheClear();
  if (scheme.empty()) {
    return CallerIfAny(connection,
                       connection.service().logins.UserOf(state, cookie, ledger.clock().Mono()),
                       "the login has ended");
  }
  if (EqualIgnoringCase(scheme, "Bearer")) {
    return CallerIfAny(connection, broker::UserWithToken(state, Trim(value), ledger.clock().Wall()),
                       "the token is wrong, or has expired or been removed");
  }
  const std::optional<std::string> pair = FromBase64(Trim(value));
  if (!EqualIgnoringCase(scheme, "Basic") || !pair) {
    return Unauthenticated("field 'Authorization' must be Bearer or Basic");
  }
  std::string_view secret = *pair;
  const std::string_view name = TakeUntil(secret, ":");
  return AuthenticateSecret(connection, name, secret);
}

Authenticated AuthenticateSecret(Connection& connection, std::string_view name,
                                 std::string_view secret) {
  if (NeedsHttps(connection)) return SentInTheClear();
  const node::Ledger& ledger = connection.service().node.ledger;
  const Result<const broker::User*> user = connection.service().secrets.Check(
      ledger.state(), connection.peer(), name, secret, ledger.clock().Mono());
  if (!user) return tl::unexpected(Problem{user.error(), 429});
  return CallerIfAny(connection, *user, "the user's name or secret is wrong");
}

bool NeedsHttps(Connection& connection) {
  return !connection.encrypted() && !connection.peer().IsLoopback() &&
         !connection.service().takes_credentials_in_the_clear;
}

std::string CookieName(const Connection& connection) {
  return fmt::format("settle_{}", connection.local().port());
}

std::string_view FindCookie(const Connection& connection, const Request& request) {
  const std::string name = CookieName(connection);
  for (std::string_view rest = request.FindHeader("Cookie").value_or(""); !rest.empty();) {
    std::string_view cookie = Trim(TakeUntil(rest, ";"));
    if (TakeUntil(cookie, "=") == name) return cookie;
  }
  return {};
}

}  // namespace settle::http
