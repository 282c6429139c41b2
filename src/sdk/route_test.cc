#include "sdk/route.h"

#include <gtest/gtest.h>

namespace settle::sdk {
namespace {

TEST(FindRoute, ListsBrokersByNameWithThePermittedQueues) {
  const Result<Route> route = FindRoute::Read({.body = R"({
    "brokerDatas": [
      {"brokerName": "a", "brokerAddrs": {"1": "127.0.0.1:2", "0": "127.0.0.1:1"}},
      {"brokerName": "leaderless", "brokerAddrs": {"1": "127.0.0.1:3"}},
      {"brokerName": "read-only", "brokerAddrs": {"0": "127.0.0.1:4"}}],
    "queueDatas": [
      {"brokerName": "read-only", "perm": 4, "readQueueNums": 2, "writeQueueNums": 2},
      {"brokerName": "leaderless", "perm": 6, "readQueueNums": 4, "writeQueueNums": 4},
      {"brokerName": "a", "perm": 6, "readQueueNums": 8, "writeQueueNums": 4}]})"});

  ASSERT_EQ(route.value().size(), 3);
  EXPECT_FALSE(route->at(1).has_leader());
  EXPECT_EQ(route->front().name, "a");
  EXPECT_EQ(route->front().leader.ToString(), "127.0.0.1:1");
  EXPECT_EQ(route->front().readable_queues, 8);
  EXPECT_EQ(route->front().writable_queues, 4);
  EXPECT_EQ(route->back().readable_queues, 2);
  EXPECT_EQ(route->back().writable_queues, 0);
}

TEST(FindBrokers, ReadsBareNumericKeys) {
  const Result<Route> brokers = FindBrokers::Read(
      {.body = R"({"brokerAddrTable":{"b":{"brokerAddrs":{1:"127.0.0.1:2",0:"[::1]:1"},)"
               R"("brokerName":"b"}},"sizes":[1,2]})"});

  ASSERT_EQ(brokers.value().size(), 1);
  EXPECT_EQ(brokers->front().leader.ToString(), "[::1]:1");
}

TEST(FindRoute, RejectsAMalformedBody) {
  for (const char* body : {"", "[]", "{}", R"({"brokerDatas":[{"brokerAddrs":{"0":7}}]})",
                           R"({"brokerDatas":[{"brokerAddrs":{"0":"127.0.0.1:port"}}]})"}) {
    const Result<Route> route = FindRoute::Read({.body = body});
    ASSERT_FALSE(route) << body;
    EXPECT_EQ(route.error().code, Code::kCorrupt) << body;
  }
}

TEST(FindRoute, ReportsAMissingTopic) {
  const Result<Route> route = FindRoute::Read({.header = {.code = 17, .remark = "no route"}});
  ASSERT_FALSE(route);
  EXPECT_EQ(route.error().code, Code::kNoTopic);
  EXPECT_EQ(route.error().message, "result 17: no route");
}

}  // namespace
}  // namespace settle::sdk
