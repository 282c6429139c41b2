#include "wire/heartbeat.h"

#include <gtest/gtest.h>

#include <vector>

namespace settle::wire {
namespace {

TEST(Heartbeat, ListsEachConsumersSubscriptions) {
  const Heartbeat heartbeat = DecodeHeartbeat(R"({
    "clientID": "shop@1",
    "consumerDataSet": [
      {"groupName": "billing", "messageModel": "CLUSTERING", "subscriptionDataSet": [
        {"topic": "paid", "expressionType": "SQL92", "subString": "sum > 5", "subVersion": 7},
        {"topic": "shipped", "subString": "*", "subVersion": "8"}]},
      {"groupName": "caches", "messageModel": "BROADCASTING"}]})")
                                  .value();
  EXPECT_EQ(heartbeat.client_id, "shop@1");
  ASSERT_EQ(heartbeat.consumers.size(), 2);
  EXPECT_EQ(heartbeat.consumers[0].group, "billing");
  EXPECT_FALSE(heartbeat.consumers[0].broadcast);
  EXPECT_EQ(
      heartbeat.consumers[0].subscriptions,
      (std::vector<Subscription>{{"paid", "SQL92", "sum > 5", 7}, {"shipped", "TAG", "*", 8}}));
  EXPECT_TRUE(heartbeat.consumers[1].broadcast);
}

TEST(Heartbeat, TakesTheModelAsANumber) {
  const Heartbeat heartbeat = DecodeHeartbeat(R"({"clientID": "c", "consumerDataSet": [
    {"groupName": "a", "messageModel": 0}, {"groupName": "b", "messageModel": 1}]})")
                                  .value();
  EXPECT_TRUE(heartbeat.consumers.at(0).broadcast);
  EXPECT_FALSE(heartbeat.consumers.at(1).broadcast);
}

TEST(Heartbeat, NamesWhatIsMissing) {
  const auto fault = [](std::string_view body) {
    const Result<Heartbeat> heartbeat = DecodeHeartbeat(body);
    return heartbeat ? "none" : heartbeat.error().message;
  };
  EXPECT_EQ(fault(R"({"clientID": "c"})"), "none");
  EXPECT_EQ(fault("{}"), "'clientID' in the body must be given");
  EXPECT_EQ(fault(R"({"clientID": "c", "consumerDataSet": [{}]})"),
            "'groupName' in the body must be given");
  EXPECT_EQ(fault(R"({"clientID": "c",
                      "consumerDataSet": [{"groupName": "g", "subscriptionDataSet": [{}]}]})"),
            "'topic' in the body must be given");
}

}  // namespace
}  // namespace settle::wire
