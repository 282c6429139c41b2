#include "lock_redis/connection.h"
#include "once/lock_store.h"
#include "once/pool.h"

namespace settle {
namespace {

// Each script is given the lock's key, the key of the latest token, a secret and a time in ms.

// Gives the token, or 0 if another has the lock, or minus the seconds until it will grant any.
// A Redis with no append-only file forgets its locks when it restarts, so it sits out one term, by
// which time their holders have given up. It forgets the latest token too: hence the clock.
constexpr std::string_view kTakeScript = R"(
local held = redis.call('HMGET', KEYS[1], 'secret', 'token')
if held[1] == ARGV[1] then return tonumber(held[2]) end
if held[1] then return 0 end
if redis.call('INFO', 'persistence'):find('aof_enabled:0', 1, true) then
  local uptime = redis.call('INFO', 'server'):match('uptime_in_seconds:(%d+)')
  local early = math.ceil(ARGV[2] / 1000) + 1 - uptime
  if early > 0 then return -early end
end
local now = redis.call('TIME')
local token = math.max((redis.call('GET', KEYS[2]) or 0) + 1, now[1] * 1000000 + now[2])
redis.call('SET', KEYS[2], string.format('%d', token))
redis.call('HSET', KEYS[1], 'secret', ARGV[1], 'token', string.format('%d', token))
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return token)";

constexpr std::string_view kRenewScript = R"(
if redis.call('HGET', KEYS[1], 'secret') ~= ARGV[1] then return 0 end
return redis.call('PEXPIRE', KEYS[1], ARGV[2]))";

// An expiry of 0 deletes the key.
constexpr std::string_view kReleaseScript = R"(
if redis.call('HGET', KEYS[1], 'secret') ~= ARGV[1] then return 0 end
redis.call('HSET', KEYS[1], 'secret', '')
return redis.call('PEXPIRE', KEYS[1], ARGV[2]))";

using RedisPool = once::Pool<redis::Connection>;

class RedisLease final : public once::Lease {
 public:
  RedisLease(RedisPool& pool, once::LockRequest request)
      : pool_(pool), request_(std::move(request)) {}

  Result<Grant> Take(Duration /*wait*/) override {
    SETTLE_ASSIGN(const int64_t answer, Run(kTakeScript, request_.options.ttl));
    if (answer > 0) return Grant{answer, request_.options.ttl};
    if (answer == 0) return once::HeldByAnother();
    return Fail(Code::kUnavailable,
                "Redis has just started and may have forgotten a holder, so it grants nothing for "
                "{}s more; with 'appendonly yes' there is no such wait",
                -answer);
  }

  Status Renew() override { return RunAsHolder(kRenewScript, request_.options.ttl); }
  Status Release(Duration linger) override { return RunAsHolder(kReleaseScript, linger); }

 private:
  Result<int64_t> Run(std::string_view script, Duration time) {
    return pool_.Use([&](redis::Connection& connection) {
      return connection.Call({"EVAL", script, "2", "settle:lock:" + request_.name,
                              "settle:lock-token", request_.secret, std::to_string(time.count())},
                             request_.patience());
    });
  }

  Status RunAsHolder(std::string_view script, Duration time) {
    SETTLE_ASSIGN(const int64_t done, Run(script, time));
    return done != 0 ? Status() : once::NotHeld();
  }

  RedisPool& pool_;
  const once::LockRequest request_;
};

class RedisStore final : public once::LockStore {
 public:
  explicit RedisStore(redis::Address address) : address_(std::move(address)) {}

  std::unique_ptr<once::Lease> NewLease(once::LockRequest request) override {
    return std::make_unique<RedisLease>(pool_, std::move(request));
  }

 private:
  const redis::Address address_;
  RedisPool pool_{[this] { return std::make_unique<redis::Connection>(address_); }};
};

}  // namespace

Result<LockClient> RedisLocks(std::string_view url) {
  SETTLE_ASSIGN(redis::Address address, redis::Address::Parse(url));
  return LockClient(std::make_unique<RedisStore>(std::move(address)));
}

}  // namespace settle
