#include "node/rivalries.h"

#include <algorithm>

#include "base/text.h"

namespace settle::node {
namespace {

bool SameFilter(const wire::Subscription& left, const wire::Subscription& right) {
  return left.language == right.language && left.expression == right.expression;
}

}  // namespace

bool Rivalries::Rivalry::See(const wire::Subscription& subscription, MonoTime now) {
  const auto known = std::ranges::find_if(
      rivals, [&](const Rival& rival) { return SameFilter(rival.subscription, subscription); });
  if (known != rivals.end()) {
    known->seen_at = now;
    return false;
  }
  // Past the limit, it is as if someone wanted everything.
  constexpr size_t kMostRivals = 16;
  if (rivals.size() >= kMostRivals && subscription.expression != "*") {
    return See({subscription.topic, std::string(wire::kTagLanguage), "*"}, now);
  }
  rivals.push_back({subscription, now});
  return true;
}

void Rivalries::Rivalry::Compile() {
  std::vector<broker::Filter> filters;
  for (const Rival& rival : rivals) {
    auto filter = broker::CompileFilter(rival.subscription.language, rival.subscription.expression);
    if (filter) filters.push_back(std::move(*filter));
  }
  any = broker::AnyOf(std::move(filters));
  logged = false;
}

Rivalries::Rivalries(Ledger& ledger, const Sessions& sessions, Conflicts& conflicts)
    : ledger_(ledger), sessions_(sessions), conflicts_(conflicts) {
  for (const broker::Group& group : ledger.state().groups.all()) {
    for (const auto& [topic, reading] : group.readings) {
      if (reading.rivals.empty()) continue;
      Rivalry& rivalry = rivalries_[{group.id, topic}];
      for (const auto& rival : reading.rivals) rivalry.See(rival, ledger.clock().Mono());
      rivalry.Compile();
      rivalry.logged = true;
    }
  }
}

void Rivalries::Review(std::string_view group_name) {
  const broker::Group* group = ledger_.state().groups.Find(group_name);
  if (group == nullptr) return;
  std::map<std::string_view, std::vector<const wire::Subscription*>> by_topic;
  for (const Member& member : sessions_.MembersOf(group_name)) {
    for (const auto& [topic, interest] : member.interests) {
      if (!member.broadcast && interest.filter) by_topic[topic].push_back(&interest.subscription);
    }
  }

  for (const auto& [name, wanted] : by_topic) {
    const broker::Topic* topic = ledger_.state().topics.Find(name);
    if (topic == nullptr) continue;
    const wire::Subscription& first = *wanted.front();
    const auto other =
        std::ranges::find_if(wanted, [&](const auto* each) { return !SameFilter(*each, first); });
    if (other != wanted.end()) {
      conflicts_.Report(Conflicts::Kind::kDifferentFilters, group_name,
                        fmt::format("its members filter '{}' by both {} and {}; a message that "
                                    "reaches the wrong one is parked",
                                    name, Quoted(first.expression), Quoted((*other)->expression)));
    } else if (!rivalries_.contains({group->id, topic->id})) {
      continue;
    }
    Rivalry& rivalry = rivalries_[{group->id, topic->id}];
    bool news = false;
    for (const auto* each : wanted) news = rivalry.See(*each, ledger_.clock().Mono()) || news;
    if (news) {
      rivalry.Compile();
      swept_at_ = {};
    }
  }
}

void Rivalries::Tick() {
  const MonoTime now = ledger_.clock().Mono();
  if (now - swept_at_ < 1s) return;
  swept_at_ = now;
  for (auto next = rivalries_.begin(); next != rivalries_.end();) {
    next = Maintain(next->first, next->second) ? rivalries_.erase(next) : std::next(next);
  }
}

bool Rivalries::Maintain(Key key, Rivalry& rivalry) {
  const broker::Group* group = ledger_.state().groups.Find(key.first);
  if (group == nullptr || ledger_.state().topics.Find(key.second) == nullptr) return true;
  const MonoTime now = ledger_.clock().Mono();
  if (sessions_.MembersOf(group->config.name).empty()) {
    for (Rival& rival : rivalry.rivals) rival.seen_at = now;
  }
  const auto gone = [now](const Rival& rival) { return now - rival.seen_at > kGrace; };
  if (std::erase_if(rivalry.rivals, gone) > 0) rivalry.Compile();
  if (rivalry.logged) return false;

  broker::RivalsNoted noted{key.first, key.second};
  for (const Rival& rival : rivalry.rivals) noted.rivals.push_back(rival.subscription);
  if (noted.rivals.size() == 1) noted.rivals.clear();
  rivalry.logged = ledger_.Record(noted).has_value();
  return rivalry.logged && noted.rivals.empty();
}

const broker::Filter* Rivalries::Find(GroupId group, TopicId topic) const {
  const Rivalry* rivalry = FindIn(rivalries_, Key(group, topic));
  return rivalry != nullptr ? &rivalry->any : nullptr;
}

}  // namespace settle::node
