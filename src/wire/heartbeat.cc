#include "wire/heartbeat.h"

#include "wire/json_body.h"

namespace settle::wire {
namespace {

Subscription ReadSubscription(const JsonObject& json) {
  Subscription subscription{.topic = json.Text("topic"),
                            .language = json.OptionalText("expressionType"),
                            .expression = json.OptionalText("subString"),
                            .version = json.OptionalNumber("subVersion").value_or(0)};
  if (subscription.language.empty()) subscription.language = kTagLanguage;
  return subscription;
}

Heartbeat::Consumer ReadConsumer(const JsonObject& json) {
  const std::string model = json.Choice("messageModel", {"BROADCASTING", "CLUSTERING"});
  Heartbeat::Consumer consumer{.group = json.Text("groupName"),
                               .broadcast = model == "BROADCASTING"};
  consumer.type = json.Choice("consumeType", {"CONSUME_ACTIVELY", "CONSUME_PASSIVELY"});
  consumer.start_policy =
      json.Choice("consumeFromWhere", {"CONSUME_FROM_LAST_OFFSET",
                                       "CONSUME_FROM_LAST_OFFSET_AND_FROM_MIN_WHEN_BOOT_FIRST",
                                       "CONSUME_FROM_MIN_OFFSET", "CONSUME_FROM_MAX_OFFSET",
                                       "CONSUME_FROM_FIRST_OFFSET", "CONSUME_FROM_TIMESTAMP"});
  for (const JsonObject& subscription : json.Objects("subscriptionDataSet")) {
    consumer.subscriptions.push_back(ReadSubscription(subscription));
  }
  return consumer;
}

}  // namespace

Result<Heartbeat> DecodeHeartbeat(std::string_view body) {
  return ReadJsonBody(body, [](const JsonObject& json) {
    Heartbeat heartbeat{.client_id = json.Text("clientID")};
    for (const JsonObject& consumer : json.Objects("consumerDataSet")) {
      heartbeat.consumers.push_back(ReadConsumer(consumer));
    }
    for (const JsonObject& producer : json.Objects("producerDataSet")) {
      heartbeat.producer_groups.push_back(producer.OptionalText("groupName"));
    }
    return heartbeat;
  });
}

Result<Subscription> DecodeFilterCheck(std::string_view body) {
  return ReadJsonBody(body, [](const JsonObject& json) {
    return ReadSubscription(json.Object("subscriptionData"));
  });
}

}  // namespace settle::wire
