#include <settle/consumer.h>
#include <settle/producer.h>

// Whether a message that is sent comes back.
bool Echoes(const char* name_server) {
  constexpr std::chrono::minutes kPatience{2};
  auto producer = settle::Producer::Start({.name_servers = {name_server}, .timeout = kPatience});
  auto consumer = settle::Consumer::Start(
      {.name_servers = {name_server}, .group = "plugin", .subscriptions = {{.topic = "echo"}}});
  producer.value().Send({.topic = "echo", .body = "hello"}).value();
  settle::Delivery delivery = consumer.value().Receive(kPatience).value();
  delivery.Acknowledge();
  return delivery.messages().size() == 1 && delivery.messages()[0].body == "hello";
}
