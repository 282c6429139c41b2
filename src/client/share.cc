#include "client/share.h"

#include <algorithm>
#include <ranges>

#include "client/message_form.h"
#include "sdk/membership.h"

namespace settle::client {
namespace {

constexpr Duration kReviewPeriod = 10s;
constexpr Duration kTroubledReviewPeriod = 1s;

bool IsOpen(const Broker& broker) { return broker.connection() != nullptr; }

// A topic that is missing may yet be made.
Status UnlessRefused(const std::optional<Error>& trouble) {
  if (trouble && IsRefusal(*trouble) && trouble->code != Code::kNoTopic) return Fail(*trouble);
  return {};
}

}  // namespace

std::pair<size_t, size_t> RunOfMember(size_t queues, size_t members, size_t place) {
  const auto start = [&](size_t at) {
    return at * (queues / members) + std::min(at, queues % members);
  };
  return {start(place), start(place + 1)};
}

void Share::Advance() {
  if (!leaving_) {
    const MonoTime now = member_.Now();
    const bool troubled = brokers_.empty() || !std::ranges::all_of(brokers_, IsOpen);
    const Duration period = troubled ? kTroubledReviewPeriod : kReviewPeriod;
    if (!routing_ && (!routed_at_ || now - *routed_at_ >= period)) FindRoute();
    if (!dividing_ && now >= divide_at_) Divide();
  }
  AdvanceFeeds();
}

std::optional<Status> Share::Joined() const {
  if (!wanted_) {
    if (trouble_) return UnlessRefused(trouble_);
    if (!routed_at_ || std::ranges::any_of(brokers_, IsOpen)) return std::nullopt;
  }
  for (const Broker& broker : brokers_) {
    if (!wanted_ && broker.opening()) return std::nullopt;
    if (broker.link) SETTLE_TRY(UnlessRefused(broker.link->failure()));
  }
  for (const auto& feed : std::views::values(feeds_)) {
    if (!feed->IsUnderWay()) return std::nullopt;
    SETTLE_TRY(UnlessRefused(feed->trouble()));
  }
  return Status();
}

void Share::Leave() {
  leaving_ = true;
  AdvanceFeeds();
}

std::optional<Status> Share::Left() const {
  if (!leaving_ || !feeds_.empty()) return std::nullopt;
  return last_commits_;
}

void Share::FindRoute() {
  routing_ = true;
  member_.cluster.name_servers().FindRoute(topic(), [this](const Result<sdk::Route>& route) {
    routing_ = false;
    OnRoute(route);
    member_.on_progress();
  });
}

// With no new route, the old one stands.
void Share::OnRoute(const Result<sdk::Route>& route) {
  routed_at_ = member_.Now();
  if (route) {
    brokers_ = member_.cluster.Reach(*route);
    divide_at_ = {};
  } else if (IsRefusal(route.error()) && !topic().starts_with(kRetryTopicPrefix)) {
    Note(route.error());
  }
  if (!first_queues_ && (route || route.error().code == Code::kNoTopic)) {
    const std::vector<QueueName> queues = AllQueues();
    first_queues_.emplace(queues.begin(), queues.end());
  }
}

void Share::Divide() {
  const auto open = std::ranges::find_if(brokers_, IsOpen);
  if (open == brokers_.end()) return;
  sdk::Connection& broker = *open->connection();
  const std::string& group = member_.options.group;
  divide_at_ = member_.Now() + kReviewPeriod;

  if (interest_.subscription.language == wire::kSqlLanguage && !filter_checked_) {
    dividing_ = true;
    return sdk::Call(broker, sdk::CheckFilter{member_.id(), group, interest_.subscription},
                     [this](const Status& checked) {
                       dividing_ = false;
                       filter_checked_ = checked.has_value();
                       checked ? OnMembersChanged() : Note(checked.error());
                       member_.on_progress();
                     });
  }
  if (member_.options.broadcast) return OnMembers(std::vector{member_.id()});
  dividing_ = true;
  sdk::Call(broker, sdk::ListMembers{group}, [this](Result<std::vector<std::string>> ids) {
    dividing_ = false;
    OnMembers(std::move(ids));
    member_.on_progress();
  });
}

void Share::OnMembers(Result<std::vector<std::string>> ids) {
  if (!ids) return Note(ids.error());
  std::ranges::sort(*ids);
  const auto place = std::ranges::find(*ids, member_.id());
  if (place == ids->end())
    return Note({Code::kUnavailable, "the broker does not list this member"});
  trouble_.reset();
  const std::vector<QueueName> queues = AllQueues();
  const auto [first, end] = RunOfMember(queues.size(), ids->size(), place - ids->begin());
  wanted_.emplace(queues.data() + first, queues.data() + end);
}

void Share::Note(const Error& trouble) {
  if (!trouble_ && trouble.code != Code::kIo) {
    member_.cluster.reporter().Report(fmt::format("cannot read topic '{}'", topic()), trouble);
  }
  trouble_ = trouble;
  divide_at_ = std::min(divide_at_, member_.Now() + kTroubledReviewPeriod);
}

void Share::AdvanceFeeds() {
  const auto broker_of = [this](const QueueName& queue) {
    return std::ranges::find(brokers_, queue.first, &Broker::name);
  };
  for (auto next = feeds_.begin(); next != feeds_.end();) {
    const auto& [queue, feed] = *next;
    if (const auto broker = broker_of(queue); broker != brokers_.end()) feed->Follow(*broker);
    if (leaving_ || !wanted_->contains(queue)) feed->Release();
    feed->Advance();
    if (!feed->gone()) {
      ++next;
      continue;
    }
    if (member_.options.broadcast && feed->offset()) broadcast_offsets_[queue] = *feed->offset();
    if (leaving_ && !feed->last_commit()) last_commits_ = feed->last_commit();
    next = feeds_.erase(next);
  }
  if (leaving_ || !wanted_) return;

  for (const QueueName& queue : *wanted_) {
    const auto broker = broker_of(queue);
    if (feeds_.contains(queue) || broker == brokers_.end()) continue;
    Feed::Start start{first_queues_->contains(queue) ? interest_.start_at : StartAt::kOldest};
    if (const QueueOffset* known = FindIn(broadcast_offsets_, queue)) start.known = *known;
    const auto feed = std::make_shared<Feed>(member_, interest_, *broker, queue.second, start);
    feeds_.emplace(queue, feed);
    feed->Advance();
  }
}

std::vector<Share::QueueName> Share::AllQueues() const {
  std::vector<QueueName> queues;
  for (const Broker& broker : brokers_) {
    for (int32_t queue = 0; queue < broker.readable_queues; ++queue) {
      queues.emplace_back(broker.name, queue);
    }
  }
  return queues;
}

}  // namespace settle::client
