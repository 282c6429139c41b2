#include "callback/verdict.h"

#include <strings.h>

#include <algorithm>
#include <ctime>

#include "base/text.h"

namespace settle::callback {
namespace {

constexpr size_t kExcerptBytes = 200;
constexpr std::chrono::seconds kLongestRetryAfter = 24h;

// In any case, and also as a JSON string.
bool IsTheWordFail(std::string_view body) {
  if (body.size() > 2 && body.front() == '"' && body.back() == '"') {
    body = body.substr(1, body.size() - 2);
  }
  return body.size() == 4 && ::strncasecmp(body.data(), "fail", 4) == 0;
}

Verdict::Kind KindOf(const http_client::Reply& reply,
                     const std::optional<std::string>& expected_body) {
  using enum Verdict::Kind;
  const int status = reply.status;
  if (status == 410) return kGone;
  if (status == 429 || status == 502 || status == 503 || status == 504) return kOverloaded;
  if (status / 100 != 2) return kFailed;
  const std::string_view body = Trim(reply.body);
  if (expected_body) return !reply.cut_short && body == Trim(*expected_body) ? kDelivered : kFailed;
  return IsTheWordFail(body) ? kFailed : kDelivered;
}

// The header holds seconds, or a date.
Duration RetryAfter(std::string_view header, WallTime now) {
  std::chrono::seconds wait{};
  if (const auto seconds = ParseNumber<int64_t>(header)) {
    wait = std::chrono::seconds(*seconds);
  } else if (std::tm date{};
             ::strptime(std::string(header).c_str(), "%a, %d %b %Y %T GMT", &date) != nullptr) {
    wait = std::chrono::seconds(::timegm(&date) - (ToMillis(now) / 1000));
  }
  return std::clamp(wait, 0s, kLongestRetryAfter);
}

// It does not end in the middle of a UTF-8 character.
std::string ExcerptOf(std::string_view text) {
  size_t size = std::min(text.size(), kExcerptBytes);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  return std::string(text.substr(0, size));
}

}  // namespace

Verdict Judge(const Result<http_client::Reply>& reply,
              const std::optional<std::string>& expected_body, WallTime now) {
  if (!reply) return {.excerpt = ExcerptOf(reply.error().message)};
  Verdict verdict{KindOf(*reply, expected_body), reply->status, ExcerptOf(Trim(reply->body))};
  if (verdict.kind != Verdict::Kind::kDelivered) {
    verdict.retry_after = RetryAfter(reply->FindHeader("Retry-After"), now);
  }
  return verdict;
}

}  // namespace settle::callback
