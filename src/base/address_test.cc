#include "base/address.h"

#include <gtest/gtest.h>

namespace settle {
namespace {

using namespace std::string_view_literals;

Address Ip(std::string_view text) { return Address::Parse(text, 80).value(); }

TEST(Address, PrintsAsPeopleWriteIt) {
  EXPECT_EQ(Ip("192.0.2.1").ToString(), "192.0.2.1:80");
  EXPECT_EQ(Ip("2001:DB8:0::1").WithPort(1).ToString(), "[2001:db8::1]:1");
}

TEST(Address, HoldsAMappedAddressAsIpv4) { EXPECT_EQ(Ip("::ffff:192.0.2.1"), Ip("192.0.2.1")); }

TEST(Address, KnowsLoopbackAndWildcards) {
  for (const char* ip : {"127.0.0.1", "127.9.9.9", "::1"}) EXPECT_TRUE(Ip(ip).IsLoopback()) << ip;
  for (const char* ip : {"0.0.0.0", "::", "7f00::1"}) EXPECT_FALSE(Ip(ip).IsLoopback()) << ip;
  for (const char* ip : {"0.0.0.0", "::"}) EXPECT_TRUE(Ip(ip).IsWildcard()) << ip;
  EXPECT_FALSE(Ip("::1").IsWildcard());
}

TEST(Address, ParsesOnlyWholeNumericAddresses) {
  for (const auto text : {""sv, "localhost"sv, "127.1"sv, "256.0.0.1"sv, "127.0.0.1 "sv, "[::1]"sv,
                          "127.0.0.1\0x"sv}) {
    EXPECT_FALSE(Address::Parse(text, 0)) << text;
  }
}

TEST(HostPort, TakesEachForm) {
  for (const auto& [text, meaning] :
       {std::pair("mq", "mq:9"), std::pair("mq_1.example.com:65535", "mq_1.example.com:65535"),
        std::pair("192.0.2.1:1", "192.0.2.1:1"), std::pair("::1", "[::1]:9"),
        std::pair("[::1]", "[::1]:9"), std::pair("[::1]:80", "[::1]:80")}) {
    EXPECT_EQ(HostPort::Parse(text, 9).value().ToString(), meaning);
  }
}

TEST(HostPort, RejectsAnythingElse) {
  for (const char* text : {"", ":", ":80", "mq:", "mq:0", "mq:65536", "mq:-1", "mq:80x", "a b", "[",
                           "[]", "[mq]:80", "[::1", "http://mq:80", "a:1;b:1"}) {
    EXPECT_FALSE(HostPort::Parse(text, 9)) << text;
  }
}

TEST(Resolve, PrefersIpv4) {
  EXPECT_EQ(Resolve({"localhost", 80}).value(), Ip("127.0.0.1"));
  EXPECT_EQ(Resolve({"::1", 80}).value(), Ip("::1"));
}

}  // namespace
}  // namespace settle
