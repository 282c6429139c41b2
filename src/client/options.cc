#include "client/options.h"

#include <set>

#include "base/text.h"
#include "base/time.h"
#include "base/units.h"
#include "client/message_form.h"
#include "wire/codes.h"
#include "wire/message.h"

namespace settle::client {
namespace {

constexpr size_t kMaxGroupBytes = 120;  // Leaves room for "%RETRY%" in the name of a topic.

template <typename T>
Status CheckRange(std::string_view option, T value, std::type_identity_t<T> least,
                  std::type_identity_t<T> most) {
  if (value >= least && value <= most) return {};
  return Fail(Code::kInvalid, "{} is {}, but must be from {} to {}", option, value, least, most);
}

Status CheckSpan(std::string_view option, Duration span) {
  return CheckRange(fmt::format("{} in ms", option), span.count(), 1, Duration(24h).count());
}

Status CheckSubscription(const Subscription& subscription) {
  SETTLE_TRY(wire::CheckName("topic", subscription.topic, wire::kMaxTopicBytes));
  if (!subscription.tags.empty() && !subscription.sql.empty()) {
    return Fail(Code::kInvalid, "the subscription to '{}' has both tags and sql; give only one",
                subscription.topic);
  }
  for (const std::string& tag : subscription.tags) {
    if (tag.empty() || tag == "*" || tag != Trim(tag) || tag.find('|') != std::string::npos) {
      return Fail(Code::kInvalid,
                  "tags has {}, but each must be one tag: not empty or '*', with no '|', and no "
                  "space at either end",
                  Quoted(tag));
    }
  }
  return {};
}

Status CheckSubscriptions(const std::vector<Subscription>& subscriptions) {
  if (subscriptions.empty()) return Fail(Code::kInvalid, "subscriptions is empty");
  std::set<std::string_view> topics;
  for (const Subscription& subscription : subscriptions) {
    SETTLE_TRY(CheckSubscription(subscription));
    if (subscription.topic.starts_with(kRetryTopicPrefix)) {
      return Fail(Code::kInvalid, "subscriptions has '{}', but a group reads its retries unasked",
                  subscription.topic);
    }
    if (!topics.insert(subscription.topic).second) {
      return Fail(Code::kInvalid, "subscriptions has topic '{}' twice", subscription.topic);
    }
  }
  return {};
}

}  // namespace

Result<std::vector<HostPort>> ParseNameServers(const std::vector<std::string>& servers) {
  if (servers.empty()) return Fail(Code::kInvalid, "name_servers is empty");
  std::vector<HostPort> parsed;
  for (const std::string& server : servers) {
    const Result<HostPort> where = HostPort::Parse(server, wire::kNameServerPort);
    if (!where || server.find_first_of(";,") != std::string::npos) {
      return Fail(Code::kInvalid, "name_servers has {}, but each must be one HOST or HOST:PORT",
                  Quoted(server));
    }
    parsed.push_back(*where);
  }
  return parsed;
}

Status CheckOptions(const ProducerOptions& options) {
  SETTLE_TRY(CheckSpan("timeout", options.timeout));
  SETTLE_TRY(CheckRange("max_pending_bytes", options.max_pending_bytes, 1, 64 * kGiB));
  if (options.check && options.group.empty()) {
    return Fail(Code::kInvalid, "check needs a group, shared only by producers that can answer");
  }
  return options.group.empty() ? Status() : wire::CheckName("group", options.group, kMaxGroupBytes);
}

Status CheckOptions(const ConsumerOptions& options) {
  SETTLE_TRY(wire::CheckName("group", options.group, kMaxGroupBytes));
  SETTLE_TRY(CheckSubscriptions(options.subscriptions));
  if (options.handler && options.batch_handler) {
    return Fail(Code::kInvalid, "both handler and batch_handler are given; give at most one");
  }
  SETTLE_TRY(CheckRange("threads", options.threads, 1, 1024));
  SETTLE_TRY(CheckRange("max_batch", options.max_batch, 1, 10'000));
  SETTLE_TRY(CheckRange("max_attempts", options.max_attempts.value_or(1), 1, 1'000'000'000));
  SETTLE_TRY(CheckRange("retry_level", options.retry_level.value_or(1), 1, 18));
  SETTLE_TRY(CheckSpan("retry_pause", options.retry_pause));
  SETTLE_TRY(CheckRange("max_buffered_bytes", options.max_buffered_bytes, 1, 64 * kGiB));
  return CheckSpan("timeout", options.timeout);
}

}  // namespace settle::client
