#include "sdk/membership.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include <array>
#include <utility>

#include "wire/json_body.h"

namespace settle::sdk {
namespace {

namespace json = boost::json;

json::object SubscriptionJson(const wire::Subscription& subscription) {
  return {{"topic", subscription.topic},
          {"expressionType", subscription.language},
          {"subString", subscription.expression},
          {"subVersion", subscription.version}};
}

json::object ConsumerJson(const wire::Heartbeat::Consumer& consumer) {
  json::array subscriptions;
  for (const wire::Subscription& subscription : consumer.subscriptions) {
    subscriptions.push_back(SubscriptionJson(subscription));
  }
  return {{"groupName", consumer.group},
          {"messageModel", consumer.broadcast ? "BROADCASTING" : "CLUSTERING"},
          {"consumeType", consumer.type},
          {"consumeFromWhere", consumer.start_policy},
          {"subscriptionDataSet", std::move(subscriptions)}};
}

std::string LockBody(const QueueLock& lock) {
  json::array queues;
  queues.push_back(
      json::object{{"topic", lock.topic}, {"brokerName", lock.broker}, {"queueId", lock.queue}});
  return serialize(json::object{
      {"consumerGroup", lock.group}, {"clientId", lock.client_id}, {"mqSet", std::move(queues)}});
}

// The array of that name in the body of a successful reply.
Result<json::array> ListIn(const wire::Frame& reply, std::string_view name) {
  SETTLE_TRY(ExpectSuccess(reply.header));
  const Result<json::value> body = wire::ParseJsonBody(reply.body);
  const json::value* list =
      body && body->is_object() ? body->get_object().if_contains(name) : nullptr;
  if (list != nullptr && list->is_array()) return list->get_array();
  return Fail(Code::kCorrupt, "a malformed reply: it has no list '{}'", name);
}

}  // namespace

void SendHeartbeat::Write(Connection& connection, Connection::Done done) const {
  json::array consumers;
  for (const auto& consumer : heartbeat.consumers) consumers.push_back(ConsumerJson(consumer));
  json::array producers;
  for (const std::string& group : heartbeat.producer_groups) {
    producers.push_back(json::object{{"groupName", group}});
  }
  const json::object body{{"clientID", heartbeat.client_id},
                          {"consumerDataSet", std::move(consumers)},
                          {"producerDataSet", std::move(producers)}};
  connection.Request(wire::RequestCode::kHeartbeat, {}, serialize(body), std::move(done));
}

Status SendHeartbeat::Read(const wire::Frame& reply) { return ExpectSuccess(reply.header); }

void CheckFilter::Write(Connection& connection, Connection::Done done) const {
  const json::object body{{"clientId", client_id},
                          {"group", group},
                          {"subscriptionData", SubscriptionJson(subscription)}};
  connection.Request(wire::RequestCode::kCheckFilter, {}, serialize(body), std::move(done));
}

Status CheckFilter::Read(const wire::Frame& reply) {
  Status checked = ExpectSuccess(reply.header);
  // This is how RocketMQ says that SQL92 is turned off.
  if (wire::ResultCode{reply.header.code} == wire::ResultCode::kSystemError) {
    checked.error().code = Code::kBadFilter;
  }
  return checked;
}

void ListMembers::Write(Connection& connection, Connection::Done done) const {
  connection.Request(wire::RequestCode::kListMembers,
                     std::array{wire::Field{"consumerGroup", group}}, {}, std::move(done));
}

Result<std::vector<std::string>> ListMembers::Read(const wire::Frame& reply) {
  SETTLE_ASSIGN(const json::array listed, ListIn(reply, "consumerIdList"));
  std::vector<std::string> ids;
  for (const json::value& id : listed) {
    if (!id.is_string()) return Fail(Code::kCorrupt, "a malformed reply: a client id is not text");
    ids.emplace_back(id.get_string());
  }
  return ids;
}

void LockQueue::Write(Connection& connection, Connection::Done done) const {
  connection.Request(wire::RequestCode::kLockQueues, {}, LockBody(lock), std::move(done));
}

Result<bool> LockQueue::Read(const wire::Frame& reply) {
  SETTLE_ASSIGN(const json::array granted, ListIn(reply, "lockOKMQSet"));
  return !granted.empty();
}

void UnlockQueue::Write(Connection& connection, Connection::Done done) const {
  connection.Request(wire::RequestCode::kUnlockQueues, {}, LockBody(lock), std::move(done));
}

Status UnlockQueue::Read(const wire::Frame& reply) { return ExpectSuccess(reply.header); }

}  // namespace settle::sdk
