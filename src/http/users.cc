#include "http/users.h"

#include "base/secrets.h"
#include "base/times.h"
#include "broker/rights.h"
#include "broker/users.h"
#include "http/audit.h"
#include "http/handlers.h"
#include "http/paging.h"

namespace settle::http {
namespace {

json::object UserJson(const broker::User& user) {
  json::array tokens;
  for (const auto& [name, token] : user.tokens) {
    json::object shown{{"name", name}, {"created_at", TimeText(token.created_at)}};
    if (token.expires_at) shown["expires_at"] = TimeText(*token.expires_at);
    tokens.push_back(std::move(shown));
  }
  return {{"name", user.name},
          {"rights", RightsJson(user)},
          {"created_at", TimeText(user.created_at)},
          {"secret_set_at", TimeText(user.secret_set_at)},
          {"tokens", std::move(tokens)}};
}

// With the secret, if the server has just made it.
Status ReplyWithUser(const Call& call, std::string_view name, std::string_view made_secret = {},
                     int status = 200) {
  SETTLE_ASSIGN(const broker::User* user, broker::FindUser(call.node().ledger.state(), name));
  json::object shown = UserJson(*user);
  SetIfAny(shown, "secret", made_secret);
  call.Reply(shown, status);
  return {};
}

Result<std::set<broker::Right>> ReadRights(Fields& fields) {
  std::set<broker::Right> rights;
  for (const std::string_view text : fields.Texts("rights")) {
    SETTLE_ASSIGN(broker::Right right, About("rights", broker::ParseRight(text)));
    rights.insert(std::move(right));
  }
  return rights;
}

struct ChosenSecret {
  explicit ChosenSecret(Fields& fields)
      : given(fields.OptionalText("secret")), made(given.empty() ? RandomToken() : "") {}

  [[nodiscard]] std::string value() const { return given + made; }

  std::string given;
  std::string made;
};

Status ChangeRights(Call& call, decltype(&broker::GrantRights) change) {
  SETTLE_ASSIGN(const std::set<broker::Right> rights, ReadRights(call.fields));
  SETTLE_ASSIGN(const Signature by, ReadSignature(call));
  if (rights.empty()) return Fail(Code::kInvalid, "field 'rights' is missing or empty");
  SETTLE_TRY(call.node().ledger.Decide(
      [&](const auto& decision) { return change(decision, call.Part("name"), rights, by); }));
  return ReplyWithUser(call, call.Part("name"));
}

}  // namespace

json::array RightsJson(const broker::User& user) {
  json::array rights;
  for (const broker::Right& right : user.rights) rights.emplace_back(broker::RightText(right));
  return rights;
}

Status HandleListUsers(Call& call) {
  const auto& users = call.node().ledger.state().users;
  auto next = users.upper_bound(call.fields.OptionalText("after"));
  const size_t limit = ReadLimit(call.fields);
  SETTLE_TRY(call.fields.Finish());
  json::array page;
  for (; next != users.end() && page.size() < limit; ++next) page.push_back(UserJson(next->second));
  ReplyWithPage(call, std::move(page), "name", limit, next != users.end());
  return {};
}

Status HandleShowUser(Call& call) {
  SETTLE_TRY(call.fields.Finish());
  return ReplyWithUser(call, call.Part("name"));
}

Status HandleAddUser(Call& call) {
  const std::string name(call.fields.Text("name"));
  const ChosenSecret secret(call.fields);
  SETTLE_ASSIGN(const std::set<broker::Right> rights, ReadRights(call.fields));
  SETTLE_ASSIGN(const Signature by, ReadSignature(call));
  SETTLE_TRY(call.node().ledger.Decide([&](const broker::Decision& decision) {
    return broker::AddUser(decision, name, secret.value(), rights, by);
  }));
  return ReplyWithUser(call, name, secret.made, 201);
}

Status HandleRemoveUser(Call& call) {
  SETTLE_ASSIGN(const Signature by, ReadSignature(call));
  SETTLE_TRY(call.node().ledger.Decide(
      [&](const auto& decision) { return broker::RemoveUser(decision, call.Part("name"), by); }));
  call.Reply({});
  return {};
}

Status HandleGrantRights(Call& call) { return ChangeRights(call, broker::GrantRights); }
Status HandleRevokeRights(Call& call) { return ChangeRights(call, broker::RevokeRights); }

Status HandleRotateUser(Call& call) {
  const ChosenSecret secret(call.fields);
  SETTLE_ASSIGN(const Signature by, ReadSignature(call));
  SETTLE_TRY(call.node().ledger.Decide([&](const broker::Decision& decision) {
    return broker::SetUserSecret(decision, call.Part("name"), secret.value(), by);
  }));
  return ReplyWithUser(call, call.Part("name"), secret.made);
}

Status HandleAddAccessToken(Call& call) {
  constexpr Duration kLongestLife = 3650 * 24h;
  broker::NewAccessToken wanted{std::string(call.fields.Text("name")), RandomToken()};
  if (const auto life = call.fields.Number("ttl_ms", 1, kLongestLife.count())) {
    wanted.life = Duration(*life);
  }
  SETTLE_ASSIGN(const Signature by, ReadSignature(call));
  SETTLE_ASSIGN(const std::string token, call.node().ledger.Decide([&](const auto& decision) {
    return broker::AddAccessToken(decision, call.Part("name"), wanted, by);
  }));
  call.Reply({{"name", wanted.name}, {"token", token}}, 201);
  return {};
}

Status HandleRemoveAccessToken(Call& call) {
  SETTLE_ASSIGN(const Signature by, ReadSignature(call));
  SETTLE_TRY(call.node().ledger.Decide([&](const broker::Decision& decision) {
    return broker::RemoveAccessToken(decision, call.Part("name"), call.Part("token"), by);
  }));
  call.Reply({});
  return {};
}

}  // namespace settle::http
