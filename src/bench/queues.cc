#include "bench/queues.h"

#include <algorithm>
#include <thread>

#include "sdk/route.h"
#include "wire/codes.h"

namespace settle::bench {
namespace {

constexpr Duration kRoutePollPeriod = 5ms;
constexpr size_t kOffsetsAtOnce = 256;

Result<sdk::Route> FindRoute(Session& session, const Options& options, std::string_view topic) {
  SETTLE_ASSIGN(const auto server, HostPort::Parse(options.name_server, wire::kNameServerPort));
  Result<sdk::Route> route = session.Ask(server, sdk::FindRoute{topic});
  if (!route && route.error().code == Code::kNoTopic) return sdk::Route();
  if (route) std::erase_if(*route, [](const auto& broker) { return !broker.has_leader(); });
  return route;
}

bool HasQueues(const sdk::Route& route, int32_t queues) {
  return !route.empty() && std::ranges::all_of(route, [queues](const sdk::BrokerRoute& broker) {
    return broker.writable_queues >= queues;
  });
}

Status PutTopic(Session& session, const sdk::Route& brokers, const sdk::PutTopic& request) {
  if (brokers.empty()) {
    return Fail(Code::kNoTopic, "no broker offers to create topics; create '{}' first",
                request.topic);
  }
  for (const sdk::BrokerRoute& broker : brokers) {
    if (const Status put = session.Ask(broker.leader, request); !put) {
      return Fail(put.error().code, "cannot create topic '{}': {}", request.topic,
                  put.error().message);
    }
  }
  return {};
}

Result<sdk::Route> RouteToWrite(Session& session, const Options& options, std::string_view topic) {
  const auto queues = static_cast<int32_t>(options.queues);
  SETTLE_ASSIGN(sdk::Route route, FindRoute(session, options, topic));
  if (HasQueues(route, queues)) return route;
  if (route.empty()) {
    SETTLE_ASSIGN(route, FindRoute(session, options, sdk::kTemplateTopic));
  }
  SETTLE_TRY(PutTopic(session, route, {.topic = topic, .queues = queues}));

  const MonoTime deadline = session.clock().Mono() + session.timeout();
  while (session.clock().Mono() <= deadline) {
    SETTLE_ASSIGN(route, FindRoute(session, options, topic));
    if (HasQueues(route, queues)) return route;
    std::this_thread::sleep_for(kRoutePollPeriod);
  }
  return Fail(Code::kNoTopic, "topic '{}' was created, but the name server has no route to it",
              topic);
}

Result<sdk::Route> RouteToRead(Session& session, const Options& options, std::string_view topic) {
  SETTLE_ASSIGN(sdk::Route route, FindRoute(session, options, topic));
  if (route.empty()) return Fail(Code::kNoTopic, "there is no topic '{}'; send to it first", topic);
  return route;
}

template <typename RouteOf, typename CountOf>
Result<std::vector<Queue>> ListQueues(Session& session, const Options& options, RouteOf route_of,
                                      CountOf count_of) {
  std::vector<Queue> queues;
  for (uint32_t index = 0; index < options.topics; ++index) {
    const std::string topic =
        options.topics == 1 ? options.topic : fmt::format("{}-{}", options.topic, index);
    SETTLE_ASSIGN(const sdk::Route route, route_of(session, options, topic));
    for (const sdk::BrokerRoute& broker : route) {
      SETTLE_ASSIGN(const auto* connections, session.Connect(broker.leader, options.connections));
      for (int32_t number = 0; number < count_of(broker); ++number) {
        queues.push_back({topic, broker.name, broker.leader, number, connections});
      }
    }
  }
  return queues;
}

}  // namespace

Result<std::vector<Queue>> QueuesToWrite(Session& session, const Options& options) {
  return ListQueues(session, options, RouteToWrite, [&options](const sdk::BrokerRoute&) {
    return static_cast<int32_t>(options.queues);
  });
}

Result<std::vector<Queue>> QueuesToRead(Session& session, const Options& options) {
  return ListQueues(session, options, RouteToRead,
                    [](const sdk::BrokerRoute& broker) { return broker.readable_queues; });
}

Result<std::vector<QueueOffset>> FindOffsets(Session& session, std::span<const Queue> queues,
                                             sdk::QueueEnd end) {
  std::vector<QueueOffset> offsets(queues.size());
  for (size_t asked = 0; asked < queues.size();) {
    size_t awaited = 0;
    for (; awaited < kOffsetsAtOnce && asked < queues.size(); ++awaited, ++asked) {
      const Queue& queue = queues[asked];
      sdk::Call(queue.ConnectionFor(0), sdk::FindOffset{queue.topic, queue.number, end},
                [&, asked](const Result<QueueOffset>& offset) {
                  offsets[asked] = offset.value_or(0);
                  if (!offset) session.Finish(Fail(offset.error()));
                  if (--awaited == 0) session.Finish({});
                });
    }
    SETTLE_TRY(session.RunUntilFinished());
  }
  return offsets;
}

}  // namespace settle::bench
