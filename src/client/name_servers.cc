#include "client/name_servers.h"

#include <utility>

namespace settle::client {
namespace {

void GreetNameServer(sdk::Connection& server, std::function<void(const Status&)> done) {
  // Any reply shows that it is serving.
  sdk::FindRoute{sdk::kTemplateTopic}.Write(
      server, [done = std::move(done)](const Result<wire::Frame>& reply) {
        done(reply.map([](const wire::Frame&) {}));
      });
}

}  // namespace

NameServers::NameServers(Network& network, Reporter& reporter, std::span<const HostPort> servers)
    : setting_{
          .network = network, .reporter = reporter, .greet = GreetNameServer, .on_change = [this] {
            AskWaiting();
          }} {
  for (const HostPort& server : servers) links_.push_back(std::make_shared<Link>(setting_, server));
}

void NameServers::FindRoute(std::string topic, Done done) {
  auto put = [topic = std::move(topic)](sdk::Connection& server, Done answered) {
    sdk::Call(server, sdk::FindRoute{topic}, std::move(answered));
  };
  Ask(std::make_shared<Question>(Question{std::move(put), std::move(done)}));
}

void NameServers::FindBrokers(Done done) {
  auto put = [](sdk::Connection& server, Done answered) {
    sdk::Call(server, sdk::FindBrokers{}, std::move(answered));
  };
  Ask(std::make_shared<Question>(Question{put, std::move(done)}));
}

void NameServers::Advance() {
  for (const auto& link : links_) link->Advance();
}

void NameServers::Close() {
  for (const auto& link : links_) link->Close();
}

void NameServers::Ask(const std::shared_ptr<Question>& question) {
  // Even "no such topic" is worth a second opinion: that server may have only just started.
  const auto on_answer = [this, question](const Result<sdk::Route>& route) {
    if (route) return question->done(route);
    if (IsRefusal(route.error())) {
      question->best_failure = route.error();
    } else if (!question->best_failure) {
      question->best_failure = Error{Code::kUnavailable, route.error().message};
    }
    Ask(question);
  };
  bool worth_waiting = false;
  for (const auto& link : links_) {
    if (question->asked.contains(link.get())) continue;
    if (sdk::Connection* server = link->connection()) {
      question->asked.insert(link.get());
      return question->put(*server, on_answer);
    }
    worth_waiting = worth_waiting || link->opening();
  }
  if (worth_waiting) return waiting_.push_back(question);
  if (!question->best_failure) question->best_failure = links_.front()->failure();
  setting_.network.Post([question] { question->done(Fail(*question->best_failure)); });
}

void NameServers::AskWaiting() {
  for (const auto& question : std::exchange(waiting_, {})) Ask(question);
}

}  // namespace settle::client
