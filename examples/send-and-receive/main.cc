// Sends three payments, one of them twice, and handles each once.
#include <settle/consumer.h>
#include <settle/producer.h>

#include <iostream>
#include <latch>
#include <string>

namespace {

int Complain(const settle::Error& error) {
  std::cerr << error.message << '\n';
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string name_server = argc > 1 ? argv[1] : "127.0.0.1:9876";

  auto producer = settle::Producer::Start({.name_servers = {name_server}});
  if (!producer) return Complain(producer.error());
  for (const std::string order : {"7", "8", "8", "9"}) {
    const auto sent = producer->Send({.topic = "paid",
                                      .body = "order " + order,
                                      .ordering_key = "account-1",
                                      .idempotency_key = "payment-" + order});
    if (!sent) return Complain(sent.error());
  }

  std::latch last_order(1);
  const auto mark_paid = [&last_order](const settle::ReceivedMessage& message) -> settle::Status {
    std::cout << message.body << " is paid\n";
    if (message.body == "order 9") last_order.count_down();
    return {};  // An error, or an exception, would have the message delivered again.
  };
  auto consumer = settle::Consumer::Start({.name_servers = {name_server},
                                           .group = "orders",
                                           .subscriptions = {{.topic = "paid"}},
                                           .handler = mark_paid,
                                           .ordered = true});
  if (!consumer) return Complain(consumer.error());
  last_order.wait();

  const settle::Status stopped = consumer->Stop();
  return stopped ? 0 : Complain(stopped.error());
}
