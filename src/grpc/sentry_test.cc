#include "grpc/sentry.h"

#include <gmock/gmock.h>

#include "grpc/fake_frames.h"
#include "grpc/limits.h"

namespace settle::grpc {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Watcher final : Sentry::Outlets {
  explicit Watcher(Shares& shares) : sentry(shares, *this) {}

  void ToEngine(std::string_view frames) override { to_engine += frames; }
  void ToClient(std::string_view frames) override { to_client += frames; }

  // Opens a call, and sends the start of its message, a byte in each frame.
  void Begin(uint32_t stream, uint32_t size) {
    ASSERT_TRUE(sentry.FromClient(HeadersFrame(stream, "SendMessage")));
    for (const char byte : MessagePrefix(size)) Send(stream, {&byte, 1});
  }

  void Send(uint32_t stream, std::string_view data) {
    ASSERT_TRUE(sentry.FromClient(Frame{Frame::Type::kData, 0, stream, data}.Encode()));
  }

  void Answer(uint32_t stream) {
    sentry.FromEngine(Frame{Frame::Type::kHeaders, Frame::kEndStream, stream}.Encode());
  }

  std::string to_engine;
  std::string to_client;
  Sentry sentry;
};

std::string Window(uint32_t stream, uint32_t bytes) {
  return NumberFrame(Frame::Type::kWindowUpdate, stream, bytes);
}

class SentryTest : public testing::Test {
 protected:
  Shares shares{kMaxRequestBytes};
  Watcher first{shares};
  Watcher second{shares};
};

TEST_F(SentryTest, RefusesAMessageByItsLengthAndTellsBothEnds) {
  first.Begin(1, kMaxRequestBytes);
  EXPECT_EQ(first.to_client, "");
  first.Begin(3, kMaxRequestBytes + 1);
  EXPECT_THAT(first.to_client, HasSubstr("the request is 8388609 bytes"));
  EXPECT_TRUE(first.to_engine.ends_with(NumberFrame(Frame::Type::kReset, 3, 8)));
}

TEST_F(SentryTest, HoldsBackALargeRequestsWindowUntilAnotherIsAnswered) {
  first.Begin(1, kMaxRequestBytes);
  second.Begin(1, kMiB);
  second.Begin(3, 100);
  for (const uint32_t stream : {0, 1, 1, 3}) second.sentry.FromEngine(Window(stream, 500));
  EXPECT_EQ(second.to_client, Window(0, 500) + Window(3, 500));

  first.Answer(1);
  EXPECT_TRUE(second.to_client.ends_with(Window(1, 1000)));
  EXPECT_EQ(first.sentry.bytes_held(), 0);
}

TEST_F(SentryTest, CountsWhatAClientSendsWithoutItsShare) {
  first.Begin(1, kMaxRequestBytes);
  second.Begin(1, kMiB);
  for (Watcher* each : {&first, &second}) each->Send(1, std::string(10'000, 'x'));
  EXPECT_EQ(second.sentry.bytes_held(), first.sentry.bytes_held() + 10'000);
}

TEST_F(SentryTest, ACallWithNoWholeMessageGetsAMinute) {
  for (const std::string& data : {std::string(), std::string(4, '\0'), MessagePrefix(0) + '\0'}) {
    Watcher idle(shares);
    idle.Begin(1, 1);
    idle.Send(1, "x");
    ASSERT_TRUE(idle.sentry.FromClient(HeadersFrame(3, "Telemetry")));
    idle.Send(3, data);
    for (int sweep = 0; sweep <= 60; ++sweep) ASSERT_TRUE(idle.sentry.Sweep());
    EXPECT_THAT(idle.to_engine, HasSubstr(NumberFrame(Frame::Type::kReset, 3, 8)));
    EXPECT_THAT(idle.to_engine, Not(HasSubstr(NumberFrame(Frame::Type::kReset, 1, 8))));
  }
}

TEST(Shares, NoConnectionTakesThemAllAndNorDoStrangers) {
  Shares all(kSharedRequestBytes);
  Shares for_strangers(kMaxRequestBytes, &all);
  Watcher greedy(all);
  Watcher stranger(for_strangers);
  Watcher late_stranger(for_strangers);
  Watcher honest(all);
  for (Watcher* each : {&greedy, &stranger, &late_stranger, &honest}) {
    for (const uint32_t stream : {1, 3, 5, 7}) {
      each->Begin(stream, kMaxRequestBytes);
      each->sentry.FromEngine(Window(stream, 500));
    }
    EXPECT_EQ(each->to_client, each == &late_stranger ? "" : Window(1, 500));
  }

  greedy.Answer(1);
  stranger.Answer(1);
  EXPECT_TRUE(greedy.to_client.ends_with(Window(3, 500)));
  EXPECT_EQ(late_stranger.to_client, Window(1, 500));
}

TEST_F(SentryTest, AStalledRequestGetsAMinuteOrSecondsIfOthersWait) {
  first.Begin(1, kMaxRequestBytes);
  for (int sweep = 0; sweep < 60; ++sweep) ASSERT_TRUE(first.sentry.Sweep());
  EXPECT_THAT(first.to_client, Not(HasSubstr("a minute")));
  ASSERT_TRUE(first.sentry.Sweep());
  EXPECT_THAT(first.to_client, HasSubstr("a minute"));

  first.Begin(3, kMaxRequestBytes);
  second.Begin(1, kMiB);
  for (int sweep = 0; sweep < 3; ++sweep) ASSERT_TRUE(first.sentry.Sweep());
  EXPECT_FALSE(first.sentry.Sweep());
  for (int sweep = 0; sweep < 100; ++sweep) ASSERT_TRUE(second.sentry.Sweep());
  EXPECT_EQ(second.to_client, "");
}

}  // namespace
}  // namespace settle::grpc
