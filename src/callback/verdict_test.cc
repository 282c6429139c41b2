#include "callback/verdict.h"

#include <gtest/gtest.h>

namespace settle::callback {
namespace {

using enum Verdict::Kind;

Verdict::Kind KindOfReply(int status, std::string body = {},
                          const std::optional<std::string>& expected = {}) {
  return Judge(http_client::Reply{.status = status, .body = std::move(body)}, expected, {}).kind;
}

TEST(Judge, GoesByTheStatus) {
  for (const int status : {200, 204, 299}) EXPECT_EQ(KindOfReply(status), kDelivered);
  for (const int status : {301, 307, 400, 404, 500}) EXPECT_EQ(KindOfReply(status), kFailed);
  for (const int status : {429, 502, 503, 504}) EXPECT_EQ(KindOfReply(status), kOverloaded);
  EXPECT_EQ(KindOfReply(410), kGone);
  EXPECT_EQ(Judge(Fail(Code::kUnavailable, "refused"), {}, {}).kind, kFailed);
}

TEST(Judge, TakesTheWordFailAsAFailure) {
  for (const char* body : {"fail", "FAIL\r\n", R"("fail")"}) {
    EXPECT_EQ(KindOfReply(200, body), kFailed) << body;
  }
  EXPECT_EQ(KindOfReply(200, "did not fail"), kDelivered);
}

TEST(Judge, WantsBothTheExpectedBodyAndA2xx) {
  EXPECT_EQ(KindOfReply(200, "success\n", "success"), kDelivered);
  EXPECT_EQ(KindOfReply(500, "success", "success"), kFailed);
  for (const char* body : {"", "Success", "success!", "unsuccessful"}) {
    EXPECT_EQ(KindOfReply(200, body, "success"), kFailed) << body;
  }
}

TEST(Judge, ReadsRetryAfterWithinReason) {
  const auto wait = [](const char* header) {
    const http_client::Reply reply{.status = 503, .headers = {{"retry-after", header}}};
    return Judge(reply, {}, FromMillis(60'000)).retry_after;
  };
  EXPECT_EQ(wait("120"), 2min);
  EXPECT_EQ(wait("Thu, 01 Jan 1970 00:05:00 GMT"), 4min);
  EXPECT_EQ(wait("9223372036854775807"), 24h);
  for (const char* header : {"", "-1", "soon", "Thu, 01 Jan 1970 00:00:00 GMT"}) {
    EXPECT_EQ(wait(header), 0s) << header;
  }
}

TEST(Judge, CutsTheExcerptBetweenCharacters) {
  const std::string start(199, 'a');
  EXPECT_EQ(Judge(http_client::Reply{.body = start + "付"}, {}, {}).excerpt, start);
}

}  // namespace
}  // namespace settle::callback
