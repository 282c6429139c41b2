#include "grpc/client.h"

#include "grpc/shown_message.h"
#include "grpc/transaction_id.h"
#include "grpc/values.h"
#include "wire/codes.h"
#include "wire/producer_group.h"
#include "wire/properties.h"

namespace settle::grpc {

Client::Client(Connection& connection, std::string id)
    : connection_(connection),
      node_(connection.service().node()),
      heartbeat_{.client_id = std::move(id)},
      heard_at_(node_.ledger.clock().Mono()) {
  connection_.Count(charge_, sizeof(Client) + (2 * heartbeat_.client_id.size()));
}

Client::~Client() {
  node_.Disconnect(*this);
  connection_.Count(charge_, 0);
}

Status Client::OnSettings(Call& telemetry, const v2::Settings& settings) {
  telemetry_ = telemetry.weak_from_this();
  user_ = telemetry.caller.name();
  language_ = settings.user_agent().language();
  wants_order_ = settings.subscription().fifo();

  std::vector<std::string>& groups = heartbeat_.producer_groups;
  for (const v2::Resource& topic : settings.publishing().topics()) {
    groups.push_back(wire::ProducerGroupFor(topic.name()));
  }
  std::ranges::sort(groups);
  groups.erase(std::ranges::unique(groups).begin(), groups.end());

  if (!settings.has_subscription()) return Announce();
  wire::Heartbeat::Consumer& consumer =
      ConsumerOf(settings.subscription().group().name(),
                 settings.client_type() == v2::Settings::PUSH_CONSUMER);
  std::set<std::string_view> named;
  for (const auto& entry : settings.subscription().subscriptions()) {
    named.insert(entry.topic().name());
    Subscribe(consumer, SubscriptionOf(entry.topic(), entry.expression()));
  }
  std::erase_if(consumer.subscriptions,
                [&named](const wire::Subscription& each) { return !named.contains(each.topic); });
  return Announce();
}

void Client::Answer(std::string command) {
  // Node waits for ever if its settings come before the last of its routes.
  if (language_ == v2::Settings::UserAgent::NODE_JS) to_repeat_ = command;
  Tell(std::move(command), Order::Then::kReadAgain);
}

void Client::OnReceive(const std::string& group, wire::Subscription subscription, bool pushes) {
  const bool news = Subscribe(ConsumerOf(group, pushes), std::move(subscription));
  // The receive has made sure of the group.
  if (news || node_.ledger.clock().Mono() - heard_at_ > 30s) std::ignore = Announce();
}

void Client::OnTransaction(std::string_view topic) {
  const auto [name, news] = transacts_in_.insert(wire::ProducerGroupFor(topic));
  std::vector<std::string>& groups = heartbeat_.producer_groups;
  if (!news || std::ranges::find(groups, *name) != groups.end()) return;
  groups.push_back(*name);
  std::ignore = Announce();
}

void Client::OnGroupNamed(const std::string& name, bool pushes) {
  if (group().empty()) ConsumerOf(name, pushes);
}

Status Client::OnHeartbeat() {
  if (!to_repeat_.empty()) Tell(std::exchange(to_repeat_, {}), Order::Then::kWait);
  return Announce();
}

bool Client::Review() {
  if (!to_repeat_.empty() && connection_.HasRoomForReply()) Tell(to_repeat_, Order::Then::kWait);
  return node_.ledger.clock().Mono() - heard_at_ < node::Sessions::kExpiry || !telemetry_.expired();
}

std::string_view Client::group() const {
  return heartbeat_.consumers.empty() ? std::string_view() : heartbeat_.consumers.front().group;
}

wire::Heartbeat::Consumer& Client::ConsumerOf(const std::string& name, bool pushes) {
  if (group() != name) {
    heartbeat_.consumers = {
        {.group = name, .by_lease = true, .start_policy = "CONSUME_FROM_LAST_OFFSET"}};
  }
  wire::Heartbeat::Consumer& consumer = heartbeat_.consumers.front();
  consumer.type = pushes ? "CONSUME_PASSIVELY" : "CONSUME_ACTIVELY";
  return consumer;
}

// They are kept in order of topic.
bool Client::Subscribe(wire::Heartbeat::Consumer& consumer, wire::Subscription subscription) const {
  std::vector<wire::Subscription>& all = consumer.subscriptions;
  auto known = std::ranges::lower_bound(all, subscription.topic, {}, &wire::Subscription::topic);
  if (known == all.end() || known->topic != subscription.topic) known = all.emplace(known);
  subscription.version = known->version;
  if (subscription == *known) return false;
  subscription.version = ToMillis(node_.ledger.clock().Wall());
  *known = std::move(subscription);
  return true;
}

Status Client::Announce() {
  heard_at_ = node_.ledger.clock().Mono();
  // The node keeps a copy, and the settings may be kept too.
  connection_.Count(charge_, sizeof(Client) + (3 * node::Footprint(heartbeat_)) +
                                 (4 * heartbeat_.client_id.size()));
  if (!connection_.open()) return {};
  return node_.OnHeartbeat(*this, heartbeat_);
}

bool Client::Tell(std::string command, Order::Then then) {
  const std::shared_ptr<Call> telemetry = telemetry_.lock();
  if (!telemetry || telemetry->ended()) return false;
  std::vector<std::string> messages;
  messages.push_back(std::move(command));
  telemetry->Send(std::move(messages), then);
  return true;
}

node::Peer::Description Client::Describe() const {
  const bool known = language_ != 0 && v2::Settings::UserAgent::Language_IsValid(language_);
  return {connection_.peer(),
          known ? std::string_view(v2::Settings::UserAgent::Language_Name(language_)) : "OTHER",
          wire::kVersion};
}

bool Client::CheckTransaction(const wire::Message& half, int32_t /*check_number*/) {
  const auto caller = broker::Caller::Named(node_.ledger.state(), user_);
  const std::string_view group =
      wire::FindProperty(half.properties, wire::property::kProducerGroup);
  if (telemetry_.expired() || !connection_.HasRoomForReply() ||
      !wire::AnswersFor(wire::ProducerGroupFor(half.topic, user_), group) ||
      !caller.May(broker::Right::Kind::kSend, half.topic)) {
    return false;
  }
  v2::Resource topic;
  topic.set_name(std::string(half.topic));
  v2::TelemetryCommand command;
  auto& check = *command.mutable_recover_orphaned_transaction();
  if (!ShowMessage(half, topic, *check.mutable_message())) return false;
  check.set_transaction_id(TransactionId{half.position, broker::StampOf(half)}.ToText());
  // One that has only named the topic may have no checker, so it must not use up the checks.
  return Tell(command.SerializeAsString(), Order::Then::kWait) &&
         transacts_in_.contains(wire::ProducerGroupFor(half.topic));
}

}  // namespace settle::grpc
