#include "sdk/connection.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sdk/dialer.h"
#include "sdk/fake_server.h"

namespace settle::sdk {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Duration kTimeout = 1min;

struct HandClock final : Clock {
  [[nodiscard]] WallTime Wall() const override { return {}; }
  [[nodiscard]] MonoTime Mono() const override { return now; }

  MonoTime now;
};

void Echo(net::Stream& client, const wire::Frame& request) {
  Reply(client, request.header.opaque, 0, {}, request.body);
}

// Holds back the reply to each odd request until it has echoed the next.
FakeServer::Script EchoSwappingPairs() {
  return [held = std::optional<std::pair<int32_t, std::string>>()](
             net::Stream& client, const wire::Frame& request) mutable {
    if (!held) {
      held.emplace(request.header.opaque, request.body);
      return;
    }
    Echo(client, request);
    Reply(client, held->first, 0, {}, held->second);
    held.reset();
  };
}

class Conversation {
 public:
  explicit Conversation(FakeServer::Script script) : server_(std::move(script)) {
    dialer_.Dial(server_.address(), [this](Result<std::shared_ptr<Connection>> connection) {
      connection_ = connection.value();
      loop_.Stop();
    });
    loop_.Run();
  }

  void Say(const std::string& body) {
    ++awaited_;
    connection_->Request(wire::RequestCode::kSend, {}, body,
                         [this, label = body.substr(0, 8)](const Result<wire::Frame>& reply) {
                           heard_.push_back(fmt::format(
                               "{}: {}", label, reply ? reply->body : reply.error().message));
                           if (--awaited_ == 0) loop_.Stop();
                         });
  }

  // "REQUEST: OUTCOME" for all that was said since the last call, in the order of arrival.
  std::vector<std::string> Listen() {
    loop_.Run();
    return std::exchange(heard_, {});
  }

  void Pass(Duration time) { clock_.now += time; }

 private:
  FakeServer server_;
  HandClock clock_;
  net::EventLoop loop_;
  Dialer dialer_{loop_, clock_, kTimeout};
  std::shared_ptr<Connection> connection_;
  int awaited_ = 0;
  std::vector<std::string> heard_;
};

TEST(Connection, MatchesRepliesThatComeOutOfOrder) {
  Conversation talk(EchoSwappingPairs());
  talk.Say("one");
  talk.Say("two");
  EXPECT_THAT(talk.Listen(), ElementsAre("two: two", "one: one"));
}

TEST(Connection, IgnoresAServersRequestWithTheSameOpaque) {
  Conversation talk([](net::Stream& client, const wire::Frame& request) {
    wire::AppendFrame(client.Output(), {.code = 40, .opaque = request.header.opaque}, "notice");
    Echo(client, request);
  });
  talk.Say("one");
  EXPECT_THAT(talk.Listen(), ElementsAre("one: one"));
}

TEST(Connection, TimesOutARequestAndDropsItsLateReply) {
  Conversation talk(EchoSwappingPairs());
  talk.Say("one");
  talk.Pass(kTimeout);
  EXPECT_THAT(talk.Listen(), ElementsAre(HasSubstr("did not reply within 60000 ms")));

  for (const char* body : {"two", "three", "four"}) talk.Say(body);
  EXPECT_THAT(talk.Listen(), ElementsAre("two: two", "four: four", "three: three"));
}

TEST(Connection, FailsEveryRequestOnceTheServerSendsGarbage) {
  Conversation talk([](net::Stream& client, const wire::Frame&) { client.Output() += "HTTP/1.1"; });
  talk.Say("one");
  talk.Say("two");
  EXPECT_THAT(talk.Listen(), ElementsAre(HasSubstr("lost the"), HasSubstr("lost the")));

  talk.Say("three");
  EXPECT_THAT(talk.Listen(), ElementsAre(HasSubstr("is closed")));
}

TEST(Connection, RefusesAnOversizeRequestAndCarriesOn) {
  Conversation talk(Echo);
  talk.Say(std::string(wire::kMaxFrameBytes, 'x'));
  talk.Say("two");
  EXPECT_THAT(talk.Listen(), ElementsAre(HasSubstr("may be at most"), "two: two"));
}

}  // namespace
}  // namespace settle::sdk
