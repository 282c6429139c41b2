#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/time.h"

struct redisContext;  // NOLINT(readability-identifier-naming)

namespace settle::redis {

struct Address {
  // The error does not show the URL, which may hold a password.
  static Result<Address> Parse(std::string_view url);

  std::string host;
  uint16_t port;
  std::string user;
  std::string password;
  std::string database;
};

// Connects on first use. Not thread-safe, and of no use after kUnavailable or kUnknownOutcome.
class Connection {
 public:
  explicit Connection(const Address& address) : address_(address) {}

  // Runs a command, and gives its reply if that is an integer, or else 0.
  Result<int64_t> Call(const std::vector<std::string_view>& words, Duration timeout);

 private:
  struct Close {
    void operator()(redisContext* context) const;
  };

  Status Connect(Duration timeout);
  Status Send(const std::vector<std::string_view>& words);

  const Address& address_;
  std::unique_ptr<redisContext, Close> context_;
};

}  // namespace settle::redis
