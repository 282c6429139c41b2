#include "client/destinations.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "wire/ordering.h"

namespace settle::client {
namespace {

constexpr Duration kRoutePeriod = 10s;
constexpr Duration kDoubtedRoutePeriod = 500ms;
constexpr int kIdlePeriodsKept = 30;
constexpr int32_t kQueuesOfNewTopic = 4;

Result<Destination> Exactly(const Broker& broker, int32_t queue) {
  if (broker.connection() != nullptr) return Destination{&broker, queue};
  if (broker.opening()) return Destination();
  return Fail(broker.WhyAway());
}

// The queue at that place among all the brokers' queues.
Destination NthQueue(const std::vector<Broker>& brokers, int32_t place) {
  const Broker* broker = brokers.data();
  while (place >= broker->writable_queues) place -= broker++->writable_queues;
  return {broker, place};
}

// The usual one if it is up and has not just failed this job; otherwise the best of the others.
Result<Destination> Anywhere(const std::vector<Broker>& brokers, const SendJob& job,
                             Destination usual, uint64_t turn) {
  const auto merit = [&job](const Broker& broker) {
    if (broker.writable_queues == 0) return 0;
    if (broker.connection() == nullptr) return broker.opening() ? 2 : 1;
    return broker.name == job.sent.broker ? 3 : 4;
  };
  const Broker* best = usual.broker;
  for (size_t i = 0; i < brokers.size(); ++i) {
    const Broker& other = brokers[(turn + i) % brokers.size()];
    if (merit(other) > merit(*best)) best = &other;
  }
  return Exactly(*best, usual.queue % best->writable_queues);
}

}  // namespace

Result<Destination> ChooseDestination(const std::vector<Broker>& brokers, const SendJob& job,
                                      uint64_t turn) {
  const Message& message = job.first();
  // Only the broker that may have the message can know it again.
  if (job.is_verdict() || job.may_be_stored) {
    const auto same = std::ranges::find(brokers, job.sent.broker, &Broker::name);
    if (same != brokers.end()) return Exactly(*same, job.sent.queue);
    return Fail(Code::kUnavailable, "broker {} no longer has topic '{}'", Quoted(job.sent.broker),
                message.topic);
  }

  int64_t all_queues = 0;
  for (const Broker& broker : brokers) all_queues += broker.writable_queues;
  if (all_queues == 0) return Fail(Code::kForbidden, "topic '{}' is not writable", message.topic);
  const auto queues = static_cast<int32_t>(std::min<int64_t>(all_queues, INT32_MAX));

  const bool ordered = !message.ordering_key.empty();
  if (!ordered && !job.keys_are_given) {
    return Anywhere(brokers, job, NthQueue(brokers, static_cast<int32_t>(turn % queues)), turn);
  }
  const std::string& key = ordered ? message.ordering_key : message.idempotency_key;
  const Destination own = NthQueue(brokers, wire::QueueOfKey(key, queues));
  return Exactly(*own.broker, own.queue);
}

Result<Destination> Destinations::Choose(const SendJob& job) {
  const std::string& name = job.first().topic;
  Topic& topic = topics_[name];
  topic.idle_periods = 0;
  if (!topic.brokers) {
    LookUpIfDue(name, topic);
    return Destination();
  }
  if (!*topic.brokers) return Fail(topic.brokers->error());
  return ChooseDestination(**topic.brokers, job, topic.turn++);
}

void Destinations::Doubt(std::string_view topic) {
  const auto known = topics_.find(topic);
  if (known == topics_.end()) return;
  known->second.doubted = true;
  LookUpIfDue(known->first, known->second);
}

void Destinations::Advance() {
  erase_if(topics_, [](const auto& entry) {
    return !entry.second.looking && entry.second.idle_periods > kIdlePeriodsKept;
  });
  for (auto& [name, topic] : topics_) LookUpIfDue(name, topic);
}

void Destinations::LookUpIfDue(const std::string& name, Topic& topic) {
  const Duration period = topic.doubted ? kDoubtedRoutePeriod : kRoutePeriod;
  if (topic.looking || (topic.brokers && cluster_.network().Now() - topic.looked_at < period))
    return;
  topic.looking = true;
  topic.doubted = false;
  ++topic.idle_periods;
  const bool is_new = !topic.brokers;
  cluster_.name_servers().FindRoute(name, [this, name, is_new](const Result<sdk::Route>& route) {
    if (is_new && !route && route.error().code == Code::kNoTopic) return BorrowTemplate(name);
    OnRoute(name, route);
  });
}

// RocketMQ has no route to a topic until a send makes it.
void Destinations::BorrowTemplate(const std::string& name) {
  const auto borrow = [this, name](Result<sdk::Route> route) {
    if (!route) {
      return route.error().code == Code::kNoTopic ? ExplainAbsence(name) : OnRoute(name, route);
    }
    for (sdk::BrokerRoute& broker : *route) {
      broker.writable_queues = std::min(broker.writable_queues, kQueuesOfNewTopic);
    }
    OnRoute(name, route);
  };
  cluster_.name_servers().FindRoute(std::string(sdk::kTemplateTopic), borrow);
}

// A name server says "no such topic" also when all its brokers are down.
void Destinations::ExplainAbsence(const std::string& name) {
  cluster_.name_servers().FindBrokers([this, name](const Result<sdk::Route>& brokers) {
    if (!brokers) return OnRoute(name, brokers);
    if (brokers->empty()) return OnRoute(name, Fail(Code::kUnavailable, "no broker is running"));
    OnRoute(name, Fail(Code::kNoTopic, "there is no topic '{}', and no broker creates it", name));
  });
}

void Destinations::OnRoute(const std::string& name, const Result<sdk::Route>& route) {
  Topic& topic = topics_.at(name);
  topic.looking = false;
  topic.looked_at = cluster_.network().Now();
  if (route) {
    topic.brokers = cluster_.Reach(*route);
    return on_news_();
  }
  if (topic.brokers) return;
  // Only the jobs that were waiting hear of this failure. The next one asks again.
  topic.brokers = Fail(route.error());
  on_news_();
  topics_.erase(name);
}

}  // namespace settle::client
