#include "callback/settings.h"

#include <gmock/gmock.h>

#include <numeric>

namespace settle::callback {
namespace {

using testing::StartsWith;

// It dials nothing and looks nothing up.
Result<broker::NewCallback> Completed(std::string_view retry, std::string url = "http://shop.test",
                                      std::string secret = {}) {
  return Complete({.callback = {.url = std::move(url), .secret = std::move(secret)}}, retry,
                  {.own_ports = {9800}});
}

TEST(Complete, FillsInTheStandardScheduleAndANewSecret) {
  const broker::NewCallback added = Completed("").value();
  EXPECT_EQ(added.retry_schedule, Completed("standard")->retry_schedule);
  EXPECT_TRUE(added.callback.jitter);
  EXPECT_THAT(added.callback.secret, StartsWith("whsec_"));
  EXPECT_NE(added.callback.secret, Completed("")->callback.secret);
}

TEST(Complete, HasPresetsAsLongAsTheirOwnersPublish) {
  const auto span = [](std::string_view preset) {
    const std::vector<Duration> waits = Completed(preset)->retry_schedule;
    return std::pair(waits.size(), std::reduce(waits.begin(), waits.end()));
  };
  EXPECT_EQ(span("standard"), std::pair(9UL, Duration(75h + 35min + 5s)));
  EXPECT_EQ(span("alipay"), std::pair(7UL, Duration(24h + 24min)));
  EXPECT_EQ(span("wechat"), std::pair(15UL, Duration(24h + 4min)));
  EXPECT_EQ(span("none").first, 0);
}

TEST(Complete, KeepsAListExactly) {
  const broker::NewCallback added = Completed("1s, 5s,1m").value();
  EXPECT_THAT(added.retry_schedule, testing::ElementsAre(1s, 5s, 1min));
  EXPECT_FALSE(added.callback.jitter);
}

TEST(Complete, NamesTheFieldThatIsWrong) {
  for (const char* retry : {"stripe", "1s,,2s", "5", "-1s"}) {
    EXPECT_THAT(Completed(retry).error().message, StartsWith("field 'retry'")) << retry;
  }
  for (const char* url :
       {"shop.test", "file:///tmp/a", "http://169.254.169.254/", "http://2852039166",
        "http://[::ffff:169.254.0.1]", "http://[fe80::1%25eth0]/", "http://localhost:9800/v1",
        "http://[::1]:9800"}) {
    EXPECT_THAT(Completed("", url).error().message, StartsWith("field 'url'")) << url;
  }
  EXPECT_EQ(Completed("", "http://shop.test", "whsec_!").error().message,
            "field 'secret' must have base64 after whsec_");
}

}  // namespace
}  // namespace settle::callback
