#include "callback/address_guard.h"

#include <gmock/gmock.h>

#include <future>

#include "http_client/concurrent_client.h"

namespace settle::callback {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Answers for shop.test, and never gives a socket. So no packet leaves, whatever the guard does.
class FakeNetwork final : public http_client::Network {
 public:
  [[nodiscard]] std::vector<KnownHost> KnownHosts() const override { return {shop}; }

  Result<int> SocketFor(const Address& address) override {
    dialed.push_back(address.ToString());
    return Fail(Code::kUnavailable, "there is no network");
  }

  KnownHost shop{{"shop.test", 80}, {Address::Parse("10.0.0.1", 0).value()}};
  std::vector<std::string> dialed;
};

class AddressGuardThreads : public testing::Test {
 protected:
  AddressGuardThreads() { poller.Start("test"); }
  void TearDown() override { poller.Stop(); }

  // Gives the addresses that were dialed.
  std::vector<std::string> Post(const std::string& url) {
    const auto failure = std::make_shared<std::promise<Error>>();
    std::future<Error> failed = failure->get_future();
    poller.Post([this, url, failure] {
      client.Start({.url = url}, [failure](auto reply) { failure->set_value(reply.error()); });
    });
    error = failed.get();
    return std::exchange(network.dialed, {});
  }

  std::vector<std::string> PostToNameOf(std::initializer_list<const char*> ips,
                                        uint16_t port = 80) {
    network.shop = {{"shop.test", port}};
    for (const char* ip : ips) network.shop.addresses.push_back(Address::Parse(ip, 0).value());
    return Post(fmt::format("http://shop.test:{}/", port));
  }

  FakeNetwork network;
  AddressGuard guard{{9800}, [] { return std::vector{Address::Parse("10.0.0.9", 0).value()}; }};
  GuardedNetwork guarded{guard, network};
  http_client::Poller poller;
  http_client::ConcurrentClient client{poller, guarded, {.by_shortcut = 1}};
  Error error;
};

TEST_F(AddressGuardThreads, DialsPrivateAddresses) {
  for (const char* ip : {"127.0.0.1", "10.0.0.9", "192.168.1.1", "169.255.0.1", "fd00::1", "::1"}) {
    EXPECT_THAT(PostToNameOf({ip}), ElementsAre(Address::Parse(ip, 80)->ToString()));
  }
  EXPECT_THAT(PostToNameOf({"10.0.0.8"}, 9800), ElementsAre("10.0.0.8:9800"));
}

TEST_F(AddressGuardThreads, DialsNoLinkLocalOrMetadataAddress) {
  for (const char* ip : {"169.254.169.254", "169.254.0.1", "fe80::1", "febf::1", "100.100.100.200",
                         "168.63.129.16", "192.0.0.192", "fd00:ec2::254", "fd20:ce::254",
                         "::169.254.169.254", "64:ff9b::a9fe:a9fe", "2002:a9fe:a9fe::"}) {
    EXPECT_THAT(PostToNameOf({ip}), IsEmpty()) << ip;
    EXPECT_EQ(error.code, Code::kForbidden) << ip;
  }
}

TEST_F(AddressGuardThreads, SeesThroughOtherWaysToWriteAnAddress) {
  for (const char* host : {"[::ffff:169.254.169.254]", "[::ffff:a9fe:a9fe]", "2852039166",
                           "0xA9.0xFE.0xA9.0xFE", "[::ffff:127.0.0.1]:9800"}) {
    EXPECT_THAT(Post(fmt::format("http://{}/", host)), IsEmpty()) << host;
    EXPECT_EQ(error.code, Code::kForbidden) << host;
  }
}

TEST_F(AddressGuardThreads, DialsNoneOfSettlesOwnPorts) {
  for (const char* ip : {"127.0.0.1", "127.9.9.9", "::1", "0.0.0.0", "::", "10.0.0.9"}) {
    EXPECT_THAT(PostToNameOf({ip}, 9800), IsEmpty()) << ip;
    EXPECT_THAT(error.message, HasSubstr("Settle's own ports")) << ip;
  }
}

TEST_F(AddressGuardThreads, ChecksEachAnswerForAName) {
  EXPECT_THAT(PostToNameOf({"10.0.0.1"}), ElementsAre("10.0.0.1:80"));
  EXPECT_THAT(PostToNameOf({"169.254.169.254"}), IsEmpty());
  EXPECT_THAT(PostToNameOf({"169.254.169.254", "10.0.0.2"}), ElementsAre("10.0.0.2:80"));
}

TEST(InterfaceAddresses, IncludeLoopback) {
  EXPECT_THAT(InterfaceAddresses(), testing::Contains(Address::Parse("127.0.0.1", 0).value()));
}

}  // namespace
}  // namespace settle::callback
