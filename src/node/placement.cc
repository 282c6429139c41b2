#include "node/placement.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <variant>

#include "broker/names.h"
#include "cluster/member.h"
#include "node/topic_list.h"

namespace settle::node {
namespace {

bool HasNeighbours(const cluster::Member* member) {
  return member != nullptr && member->view().groups.size() > 1;
}

Place PlaceOf(const cluster::Member& member, std::string_view group) {
  const auto found = member.view().groups.find(group);
  if (group == member.group() || found == member.view().groups.end()) return {member.group()};
  return {found->first, &found->second.roster.addresses};
}

Place Home(const cluster::Member& member) {
  return PlaceOf(member, member.view().charter.value().home);
}

std::vector<Route> RoutesElsewhere(const cluster::Member& member, std::string_view topic) {
  std::vector<Route> routes;
  for (const std::string& group : std::views::keys(member.view().groups)) {
    const cluster::Listing* listing = member.atlas().Find(group, topic);
    if (listing == nullptr || group == member.group()) continue;
    broker::TopicConfig config{std::string(topic), listing->read_queues, listing->write_queues};
    config.readable = listing->readable;
    config.writable = listing->writable;
    routes.push_back({PlaceOf(member, group), std::move(config)});
  }
  return routes;
}

Status CheckKnowsAll(const cluster::Member& member) {
  if (member.atlas().Covers(member.view())) return {};
  return Fail(Code::kUnavailable, "the other replica groups' topics have yet to be read from etcd");
}

}  // namespace

std::vector<Place> AllPlaces(const Node& node) {
  if (!HasNeighbours(node.member)) return {{node.ledger.rules().broker}};
  std::vector<Place> places;
  for (const auto& [name, group] : node.member->view().groups) {
    if (group.roster.log_id) places.push_back(PlaceOf(*node.member, name));
  }
  return places;
}

Result<std::vector<Route>> RoutesOf(const Node& node, std::string_view topic,
                                    Result<broker::TopicConfig> here) {
  const Ledger& ledger = node.ledger;
  Place own{ledger.rules().broker};
  std::vector<Route> routes;
  if (HasNeighbours(node.member)) {
    SETTLE_TRY(CheckKnowsAll(*node.member));
    routes = RoutesElsewhere(*node.member, topic);
    if (!ListedConfig(ledger.state(), ledger.rules(), topic)) {
      if (!routes.empty()) return routes;
      own = Home(*node.member);
    }
  }
  SETTLE_TRY(here);
  if (own.addresses == nullptr && ledger.state().draining) here->writable = false;
  routes.push_back({own, std::move(*here)});
  std::ranges::sort(routes, {}, [](const Route& route) { return route.place.broker; });
  return routes;
}

std::optional<Place> OtherHomeOfTopic(const Node& node, std::string_view topic) {
  if (!HasNeighbours(node.member) || ListedConfig(node.ledger.state(), node.ledger.rules(), topic))
    return std::nullopt;
  const std::vector<Route> routes = RoutesElsewhere(*node.member, topic);
  return routes.empty() ? OtherHomeOfLocks(node) : routes.front().place;
}

std::optional<Place> OtherHomeOfLocks(const Node& node) {
  if (!HasNeighbours(node.member)) return std::nullopt;
  const Place home = Home(*node.member);
  return home.addresses != nullptr ? std::optional(home) : std::nullopt;
}

Status CheckHome(const cluster::Member& member, std::string_view topic) {
  if (!HasNeighbours(&member)) return {};
  SETTLE_TRY(CheckKnowsAll(member));
  const std::vector<Route> routes = RoutesElsewhere(member, topic);
  const Place home = routes.empty() ? Home(member) : routes.front().place;
  if (home.addresses == nullptr) return {};
  return Fail(Code::kNoTopic, "topic '{}' belongs to replica group '{}', and this is '{}'", topic,
              home.broker, member.group());
}

cluster::Listings ListingsOf(const broker::State& state, const broker::Rules& rules) {
  std::vector<std::string> names = ListTopics(state, rules);
  for (const broker::Group& group : state.groups.all())
    names.push_back(broker::RetryTopicOf(group.config.name));
  cluster::Listings listings;
  for (std::string& name : names) {
    if (const Result<broker::TopicConfig> config = ListedConfig(state, rules, name)) {
      listings[std::move(name)] = {config->read_queues, config->write_queues, config->readable,
                                   config->writable && !state.draining};
    }
  }
  return listings;
}

bool ChangesListings(const broker::Change& change) {
  using std::holds_alternative;
  return holds_alternative<broker::TopicSaved>(change) ||
         holds_alternative<broker::TopicDeleted>(change) ||
         holds_alternative<broker::GroupSaved>(change) ||
         holds_alternative<broker::GroupDeleted>(change) ||
         holds_alternative<broker::DrainingSet>(change);
}

}  // namespace settle::node
