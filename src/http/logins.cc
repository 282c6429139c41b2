#include "http/logins.h"

#include <algorithm>

#include "base/secrets.h"
#include "broker/users.h"

namespace settle::http {

std::string Logins::Begin(const broker::User& user, MonoTime now) {
  constexpr size_t kMostForOneUser = 32;
  std::erase_if(by_hash_, [now](const auto& entry) { return entry.second.ends_at <= now; });
  std::multimap<MonoTime, std::string> own;
  for (const auto& [hash, login] : by_hash_) {
    if (login.user == user.name) own.emplace(login.ends_at, hash);
  }
  if (own.size() >= kMostForOneUser) by_hash_.erase(own.begin()->second);
  std::string cookie = RandomToken();
  by_hash_[Sha256(cookie)] = {user.name, user.secret_set_at, now + kLife};
  return cookie;
}

void Logins::End(std::string_view cookie) { by_hash_.erase(Sha256(cookie)); }

const broker::User* Logins::UserOf(const broker::State& state, std::string_view cookie,
                                   MonoTime now) const {
  const Login* login = FindIn(by_hash_, Sha256(cookie));
  if (login == nullptr || login->ends_at <= now) return nullptr;
  const broker::User* user = FindIn(state.users, login->user);
  return user != nullptr && user->secret_set_at == login->secret_set_at ? user : nullptr;
}

Result<const broker::User*> SecretChecker::Check(const broker::State& state, const Address& peer,
                                                 std::string_view name, std::string_view secret,
                                                 MonoTime now) {
  constexpr size_t kRecords = 16'384;
  constexpr int kFreeGuesses = 5;
  constexpr size_t kNetworkBytes = 8;  // One machine may have all of an IPv6 network.
  records_.resize(kRecords);
  Record& record = records_[HashOf(peer.ip().substr(0, kNetworkBytes), name) % kRecords];
  if (record.forgiven_at > now + ((kFreeGuesses - 1) * kPause)) {
    return Fail(Code::kUnavailable, "too many wrong secrets; try again in {} seconds", kPause / 1s);
  }
  const broker::User* user = broker::UserWithSecret(state, name, secret);
  if (user != nullptr) return user;
  // A program that repeats an old secret is not guessing, and must not shut out its neighbours.
  const size_t guess = HashOf(secret, name);
  if (std::exchange(record.last_guess, guess) != guess) {
    record.forgiven_at = std::max(record.forgiven_at, now) + kPause;
  }
  return nullptr;
}

size_t SecretChecker::HashOf(std::string_view first, std::string_view second) {
  if (salt_.empty()) salt_ = RandomToken();
  return std::hash<std::string>()(Sha256(fmt::format("{}{}:{}", salt_, first, second)));
}

}  // namespace settle::http
