#include <boost/json/value.hpp>

#include "api_client/client.h"
#include "api_client/members.h"
#include "base/secrets.h"
#include "once/lock_store.h"
#include "once/pool.h"

namespace settle {
namespace {

using Callers = once::Pool<api_client::Client>;

constexpr Duration kLongestWait = 1h;  // In one request.

class SettleLease final : public once::Lease {
 public:
  SettleLease(Callers& callers, once::LockRequest request)
      : callers_(callers), request_(std::move(request)) {}

  Result<Grant> Take(Duration wait) override {
    wait = std::min(wait, kLongestWait);
    const LockOptions& options = request_.options;
    SETTLE_ASSIGN(const boost::json::value reply, Post("acquire",
                                                       {{"ttl_ms", options.ttl.count()},
                                                        {"wait_ms", wait.count()},
                                                        {"min_hold_ms", options.min_hold.count()},
                                                        {"owner", options.owner},
                                                        {"request_id", request_id_}},
                                                       wait));
    SETTLE_ASSIGN(const int64_t token, api_client::IntegerIn(reply, "token"));
    return Grant{token, options.ttl};
  }

  Status Renew() override {
    SETTLE_TRY(Post("renew", {}));
    return {};
  }

  // The server keeps the minimum hold.
  Status Release(Duration /*linger*/) override {
    SETTLE_TRY(Post("release", {{"request_id", request_id_}}));
    return {};
  }

 private:
  Result<boost::json::value> Post(std::string_view action, boost::json::object body,
                                  Duration wait = 0ms) {
    body["secret"] = request_.secret;
    const std::string path =
        fmt::format("/v1/locks/{}/{}", api_client::Segment(request_.name), action);
    return callers_.Use([&](api_client::Client& caller) {
      return caller.Post(path, body, wait + request_.patience());
    });
  }

  Callers& callers_;
  const once::LockRequest request_;
  // With the same id, asking again gives the same grant and does not enter twice.
  const std::string request_id_ = RandomToken();
};

class SettleStore final : public once::LockStore {
 public:
  SettleStore(std::string server, const Credentials& credentials)
      : callers_([server = std::move(server), credentials] {
          return std::make_unique<api_client::Client>(server, credentials);
        }) {}

  std::unique_ptr<once::Lease> NewLease(once::LockRequest request) override {
    return std::make_unique<SettleLease>(callers_, std::move(request));
  }

 private:
  Callers callers_;
};

}  // namespace

Result<LockClient> SettleLocks(std::string_view server, const Credentials& credentials) {
  SETTLE_TRY(api_client::Client(server, credentials).base_url());
  return LockClient(std::make_unique<SettleStore>(std::string(server), credentials));
}

}  // namespace settle
