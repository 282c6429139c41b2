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
    return heartbeat;
  });
}

}  // namespace settle::wire
