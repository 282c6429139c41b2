#pragma once

#include <gmock/gmock.h>

#include <map>
#include <memory>
#include <string>

#include "base/result.h"
#include "base/secrets.h"
#include "support/servers.h"

namespace settle::test {

// Starts one on first use. SETTLE_TEST_MYSQL=mysql puts MySQL in MariaDB's place.
inline Server& SharedServer(const std::string& kind) {
  static std::map<std::string, std::unique_ptr<Server>> servers;
  std::unique_ptr<Server>& server = servers[kind];
  if (server) return *server;
  if (kind == "settle") {
    server = std::make_unique<SettleServer>();
  } else if (kind == "redis") {
    server = std::make_unique<LockServer>(kind);
  } else if (kind == "zookeeper") {
    server = std::make_unique<LockServer>(
        kind, std::vector<std::string>{"tickTime=100", "maxSessionTimeout=600000"});
  } else {
    const char* other = kind == "mariadb" ? std::getenv("SETTLE_TEST_MYSQL") : nullptr;
    server = std::make_unique<DatabaseServer>(other != nullptr ? other : kind);
  }
  return *server;
}

// Of the shared server, or of a relay to it on `port`.
inline std::string AddressOf(const std::string& kind, uint16_t port = 0) {
  static const TempDirectory kFolder;
  if (kind == "sqlite") return "sqlite:" + (kFolder.path() / "shared.db").string();
  std::string host = Loopback(port != 0 ? port : SharedServer(kind).port());
  if (kind == "redis") return "redis://" + host;
  if (kind == "postgres") return "postgres://settle:settle@" + host + "/settle";
  if (kind == "mariadb") return "mysql://settle:settle@" + host + "/settle";
  return host;
}

inline std::string KindAsName(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

template <typename T>
testing::AssertionResult Succeeded(const Result<T>& result) {
  if (result) return testing::AssertionSuccess();
  return testing::AssertionFailure() << result.error().message;
}

template <typename T>
testing::AssertionResult FailedWith(const Result<T>& result, Code code,
                                    std::string_view words = "") {
  if (result) return testing::AssertionFailure() << "it succeeded";
  const Error& error = result.error();
  const bool fits = error.code == code && error.message.find(words) != std::string::npos;
  return testing::AssertionResult(fits) << static_cast<int>(error.code) << ": " << error.message;
}

}  // namespace settle::test

#define ASSERT_OK(...) ASSERT_TRUE(::settle::test::Succeeded(__VA_ARGS__))
#define EXPECT_FAILS(...) EXPECT_TRUE(::settle::test::FailedWith(__VA_ARGS__))
