// The input is the value of Authorization, and on a second line that of Cookie. In either, $T, $B
// and $C stand for a good token, a good name and secret in base64, and a good cookie. Without one
// of those, nobody may be let in.

#include <boost/algorithm/string/replace.hpp>

#include "base/base64.h"
#include "base/check.h"
#include "base/secrets.h"
#include "base/text.h"
#include "broker/users.h"
#include "http/authentication.h"
#include "net/fake_socket.h"
#include "net/stream_pool.h"
#include "node/fake_machine.h"

namespace settle::http {
namespace {

class SecuredServer {
 public:
  SecuredServer() {
    SETTLE_CHECK(machine_.Start());
    const std::string secret = RandomToken();
    SETTLE_CHECK(machine_.node().ledger.Decide([&](const broker::Decision& decision) -> Status {
      SETTLE_TRY(broker::ResetAdmin(decision, RandomToken(), {"test"}));
      SETTLE_TRY(broker::AddUser(decision, "app", secret, {}, {"test"}));
      SETTLE_ASSIGN(token_,
                    broker::AddAccessToken(decision, "app", {"t", RandomToken()}, {"test"}));
      return {};
    }));
    service_.emplace(Service{machine_.node(), watcher_.emplace(machine_.node(), 1s)});
    basic_ = ToBase64("app:" + secret);
    cookie_ = service_->logins.Begin(machine_.state().users.at("app"), machine_.clock.Mono());
    pool_.emplace(machine_.loop(), net::StreamLimits());
    const Address loopback = Address::Parse("127.0.0.1", 1).value();
    peer_.emplace(machine_.loop(), loopback, loopback);
    connection_ = std::make_shared<Connection>(*pool_, peer_->Connect(), *service_);
  }

  // Returns whether anyone is let in.
  bool Try(std::string_view lines) {
    const std::string_view authorization = TakeUntil(lines, "\n");
    std::string bytes =
        fmt::format("GET / HTTP/1.1\r\nHost: a\r\nAuthorization: {}\r\nCookie: {}\r\n\r\n",
                    authorization, lines);
    boost::replace_all(bytes, "$T", token_);
    boost::replace_all(bytes, "$B", basic_);
    boost::replace_all(bytes, "$C", cookie_);
    RequestReader reader;
    const auto reading = reader.Read(bytes);
    if (!reading || !reading->request) return false;
    service_->secrets = {};  // Or it would soon stop looking at guesses.
    const Authenticated caller = Authenticate(*connection_, *reading->request);
    const auto has = [&bytes](const std::string& good) {
      return bytes.find(good) != std::string::npos;
    };
    SETTLE_CHECK(!caller ||
                 (caller->name() == "app" && (has(token_) || has(basic_) || has(cookie_))));
    return caller.has_value();
  }

 private:
  node::FakeMachine machine_;
  std::optional<watch::Watcher> watcher_;
  std::optional<Service> service_;
  std::optional<net::StreamPool> pool_;
  std::optional<net::FakePeer> peer_;
  std::shared_ptr<Connection> connection_;
  std::string token_;
  std::string basic_;
  std::string cookie_;
};

SecuredServer& MakeSecuredServer() {
  auto* server = new SecuredServer;  // It lasts as long as the process.
  for (const char* good : {"Bearer $T", "basic  $B", "\na=b; settle_1=$C"}) {
    SETTLE_CHECK(server->Try(good));
  }
  return *server;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static SecuredServer& server = MakeSecuredServer();
  server.Try({data, size});
  return 0;
}

}  // namespace settle::http
