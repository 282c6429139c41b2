#include "client/member.h"

#include <fmt/format.h>

#include <utility>

#include "client/message_form.h"

namespace settle::client {
namespace {

StartAt StartOf(const ConsumerOptions& options) {
  return options.start_at.value_or(options.broadcast ? StartAt::kNewest : StartAt::kOldest);
}

Interest InterestIn(const Subscription& wanted, StartAt start_at) {
  // A broker keeps the group's subscription of the highest version, for pulls that bring no filter.
  // Ours all bring theirs. Stock clients count in milliseconds or less, so theirs always wins.
  const int64_t version = ToMillis(SystemClock().Wall()) / 1000;
  wire::Subscription subscription{wanted.topic, std::string(wire::kTagLanguage), "*", version};
  if (!wanted.tags.empty()) subscription.expression = fmt::to_string(fmt::join(wanted.tags, "||"));
  if (!wanted.sql.empty()) {
    subscription.language = wire::kSqlLanguage;
    subscription.expression = wanted.sql;
  }
  return {std::move(subscription), wanted.tags, start_at};
}

}  // namespace

std::vector<Interest> InterestsOf(const ConsumerOptions& options) {
  std::vector<Interest> interests;
  interests.reserve(options.subscriptions.size() + 1);
  for (const Subscription& wanted : options.subscriptions) {
    interests.push_back(InterestIn(wanted, StartOf(options)));
  }
  if (!options.broadcast) {
    const Subscription retries{.topic = std::string(kRetryTopicPrefix) + options.group};
    interests.push_back(InterestIn(retries, StartAt::kOldest));
  }
  return interests;
}

wire::Heartbeat HeartbeatOf(const ConsumerOptions& options) {
  const bool from_oldest = StartOf(options) == StartAt::kOldest;
  wire::Heartbeat::Consumer consumer{
      .group = options.group,
      .broadcast = options.broadcast,
      .type = "CONSUME_PASSIVELY",
      .start_policy = from_oldest ? "CONSUME_FROM_FIRST_OFFSET" : "CONSUME_FROM_LAST_OFFSET"};
  for (Interest& interest : InterestsOf(options)) {
    consumer.subscriptions.push_back(std::move(interest.subscription));
  }
  return {.client_id = NewClientId(), .consumers = {std::move(consumer)}};
}

}  // namespace settle::client
