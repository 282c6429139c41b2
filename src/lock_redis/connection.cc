#include "lock_redis/connection.h"

#include <boost/url/parse.hpp>
#include <fcntl.h>
#include <hiredis/hiredis.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>

#include "base/text.h"

namespace settle::redis {
namespace {

constexpr uint16_t kUsualPort = 6379;

timeval AsTimeval(Duration time) { return {time.count() / 1000, time.count() % 1000 * 1000}; }

Code CodeOf(std::string_view refusal) {
  const std::string_view kind = TakeUntil(refusal, " ");
  for (const char* passing : {"LOADING", "BUSY", "READONLY", "MASTERDOWN", "NOREPLICAS"}) {
    if (kind == passing) return Code::kUnavailable;
  }
  return kind == "NOAUTH" || kind == "WRONGPASS" || kind == "NOPERM" ? Code::kForbidden : Code::kIo;
}

}  // namespace

Result<Address> Address::Parse(std::string_view url) {
  const auto parsed = boost::urls::parse_uri(url);
  if (parsed && parsed->scheme() == "rediss") {
    return Fail(Code::kUnsupported, "field 'url' asks for TLS, which the Redis lock does not have");
  }
  if (parsed && parsed->scheme() == "redis" && !parsed->host_address().empty() &&
      !parsed->has_query() && !parsed->has_fragment() && parsed->segments().size() <= 1) {
    Address address{parsed->host_address(), parsed->has_port() ? parsed->port_number() : kUsualPort,
                    parsed->user(), parsed->password(),
                    parsed->segments().empty() ? "" : parsed->segments().front()};
    if (address.port != 0 &&
        (address.database.empty() || ParseNumber<uint16_t>(address.database))) {
      return address;
    }
  }
  return Fail(Code::kInvalid,
              "field 'url' must be like redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]");
}

void Connection::Close::operator()(redisContext* context) const { redisFree(context); }

Result<int64_t> Connection::Call(const std::vector<std::string_view>& words, Duration timeout) {
  if (!context_) {
    if (const Status connected = Connect(timeout); !connected) {
      context_.reset();
      const Error& error = connected.error();
      return Fail(error.code == Code::kUnknownOutcome ? Code::kUnavailable : error.code,
                  "cannot connect to Redis at {}:{}: {}", address_.host, address_.port,
                  error.message);
    }
  }
  redisSetTimeout(context_.get(), AsTimeval(timeout));
  SETTLE_TRY(Send(words));
  void* answer = nullptr;
  if (redisGetReply(context_.get(), &answer) != REDIS_OK) {
    return Fail(Code::kUnknownOutcome, "no answer from Redis: {}", context_->errstr);
  }
  const std::unique_ptr<redisReply, decltype(&freeReplyObject)> reply(
      static_cast<redisReply*>(answer), freeReplyObject);
  if (reply->type != REDIS_REPLY_ERROR) return reply->integer;
  const std::string_view refusal(reply->str, reply->len);
  return Fail(CodeOf(refusal), "Redis says: {}", EscapeControls(refusal));
}

Status Connection::Connect(Duration timeout) {
  context_.reset(redisConnectWithTimeout(address_.host.c_str(), address_.port, AsTimeval(timeout)));
  if (!context_ || context_->err != 0) {
    return Fail(Code::kUnavailable, "{}", context_ ? context_->errstr : "out of memory");
  }
  ::fcntl(context_->fd, F_SETFD, FD_CLOEXEC);
  if (!address_.user.empty()) {
    SETTLE_TRY(Call({"AUTH", address_.user, address_.password}, timeout));
  } else if (!address_.password.empty()) {
    SETTLE_TRY(Call({"AUTH", address_.password}, timeout));
  }
  if (!address_.database.empty()) SETTLE_TRY(Call({"SELECT", address_.database}, timeout));
  return {};
}

// hiredis would use write(), and so end the program with SIGPIPE if Redis had gone.
Status Connection::Send(const std::vector<std::string_view>& words) {
  std::string command = fmt::format("*{}\r\n", words.size());
  for (const std::string_view word : words)
    command += fmt::format("${}\r\n{}\r\n", word.size(), word);
  for (std::string_view rest = command; !rest.empty();) {
    const ssize_t sent = ::send(context_->fd, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      rest.remove_prefix(sent);
    } else if (errno != EINTR) {
      return Fail(Code::kUnavailable, "cannot write to Redis: {}",
                  std::system_category().message(errno));
    }
  }
  return {};
}

}  // namespace settle::redis
