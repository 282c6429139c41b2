#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "client/feed.h"
#include "client/member.h"

namespace settle::client {

// The run of queues, as first and end, that falls to the member at that place among the sorted ids.
// Members never tell each other what they take, so this must be stock clients' default rule.
std::pair<size_t, size_t> RunOfMember(size_t queues, size_t members, size_t place);

// One member's share of one topic: it follows the route and the group, and keeps a feed for each of
// the queues that fall to the member.
class Share {
 public:
  // `member` must outlive it.
  Share(Member& member, Interest interest) : member_(member), interest_(std::move(interest)) {}

  void Advance();
  void OnMembersChanged() { divide_at_ = {}; }

  // Nothing while it is still joining. Then it fails only if a server refused.
  [[nodiscard]] std::optional<Status> Joined() const;

  void Leave();
  // Nothing until all the feeds are gone. Then, whether their offsets were stored.
  [[nodiscard]] std::optional<Status> Left() const;

 private:
  using QueueName = std::pair<std::string, int32_t>;  // Its broker's name, and its number.

  void FindRoute();
  void OnRoute(const Result<sdk::Route>& route);
  void Divide();
  void OnMembers(Result<std::vector<std::string>> ids);
  void Note(const Error& trouble);
  void AdvanceFeeds();

  [[nodiscard]] std::vector<QueueName> AllQueues() const;
  [[nodiscard]] const std::string& topic() const { return interest_.subscription.topic; }

  Member& member_;
  Interest interest_;

  std::vector<Broker> brokers_;
  std::optional<MonoTime> routed_at_;
  // Those of the first route. All that is in any other came after the member started.
  std::optional<std::set<QueueName>> first_queues_;

  std::optional<std::set<QueueName>> wanted_;  // Nothing until the first division.
  MonoTime divide_at_;
  std::map<QueueName, std::shared_ptr<Feed>> feeds_;
  std::map<QueueName, QueueOffset> broadcast_offsets_;  // Of feeds that are gone.

  std::optional<Error> trouble_;
  Status last_commits_;
  bool routing_ = false;
  bool dividing_ = false;
  bool filter_checked_ = false;
  bool leaving_ = false;
};

}  // namespace settle::client
