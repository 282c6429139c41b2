#include <algorithm>
#include <thread>

#include "messaging/fixture.h"

namespace settle::test {
namespace {

constexpr const char* kJavaMember = SETTLE_SCRIPTS "/../tests/library/messaging/JavaMember.java";

TEST(StockJava, SharesAGroupWithOurConsumerAndCompressesBodiesThatItReads) {
  constexpr int kQueues = 5;
  Scene scene(kQueues);
  Received ours;
  ConsumerOptions options = scene.Consuming(ours);
  options.subscriptions[0].tags = {"wanted"};
  const Consumer consumer = Must(Consumer::Start(options));
  const TempDirectory logs;
  Child java({"java", "-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
              "-Duser.home=" + logs.path().string(), "-cp",
              Child({kRocketMqScript, "classpath"}).ReadLine(), kJavaMember, scene.name_server,
              scene.topic, scene.group});
  Record<std::string> theirs;
  const std::jthread reader([&](const std::stop_token& stop) {
    const std::stop_callback end_java(stop, [&java] { java.Signal(SIGKILL); });
    for (std::string line; !(line = java.ReadLine()).empty();) theirs.Add(line);
  });

  // Sends one message to each queue, and gives how many times each member got them.
  Producer producer = Must(Producer::Start(scene.Producing()));
  int rounds = 0;
  const auto send_round = [&] {
    const std::string body = std::to_string(++rounds);
    for (int queue = 0; queue < kQueues; ++queue) {
      Must(producer.Send({scene.topic, body, "wanted", {}, std::to_string(queue)}));
    }
    std::pair<ptrdiff_t, ptrdiff_t> shares;
    EXPECT_TRUE(Await([&] {
      shares = std::minmax(
          {std::ranges::count(BodiesOf(ours.all()), body), std::ranges::count(theirs.all(), body)});
      return shares.first + shares.second >= kQueues;
    }));
    std::this_thread::sleep_for(100ms);  // Spares the server while the JVM starts.
    return shares;
  };
  const std::pair<ptrdiff_t, ptrdiff_t> even(2, 3);
  ASSERT_TRUE(Await([&] { return send_round() == even && send_round() == even; }));
  for (int i = 0; i < 5; ++i) EXPECT_EQ(send_round(), even);

  std::string large;
  for (int i = 0; i < 10'000; ++i) large += "large ";
  EXPECT_EQ(std::ranges::count(BodiesOf(scene.Stored()), large), 1);
}

}  // namespace
}  // namespace settle::test
