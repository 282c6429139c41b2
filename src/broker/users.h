#pragma once

#include <set>
#include <string>
#include <string_view>

#include "broker/audit.h"

// Changes to users. Each is audited, and none can leave users without an admin. Secrets come in as
// arguments, since a decision has no source of randomness.
namespace settle::broker {

// The user that a server can be told to make as it starts.
constexpr std::string_view kFirstAdmin = "admin";

Status CheckUserSecret(std::string_view secret);
Result<const User*> FindUser(const State& state, std::string_view name);

Status AddUser(const Decision& decision, std::string name, std::string secret,
               std::set<Right> rights, const Signature& by);
Status RemoveUser(const Decision& decision, std::string_view name, const Signature& by);

Status GrantRights(const Decision& decision, std::string_view name, const std::set<Right>& rights,
                   const Signature& by);
// Fails unless the user has each of them, exactly as written.
Status RevokeRights(const Decision& decision, std::string_view name, const std::set<Right>& rights,
                    const Signature& by);

// The user's tokens stay good.
Status SetUserSecret(const Decision& decision, std::string_view name, std::string secret,
                     const Signature& by);

// Makes kFirstAdmin an admin with this secret and no tokens, whatever it was before.
Status ResetAdmin(const Decision& decision, std::string secret, const Signature& by);

struct NewAccessToken {
  std::string name;
  std::string random;  // From RandomToken().
  std::optional<Duration> life;
};

// Gives the token's text, of which only a hash is kept.
Result<std::string> AddAccessToken(const Decision& decision, std::string_view user,
                                   const NewAccessToken& token, const Signature& by);
Status RemoveAccessToken(const Decision& decision, std::string_view user, std::string_view token,
                         const Signature& by);

// Each gives null unless the credentials are good. How long it takes shows nothing of a secret.
const User* UserWithSecret(const State& state, std::string_view name, std::string_view secret);
const User* UserWithToken(const State& state, std::string_view token, WallTime now);

}  // namespace settle::broker
