#include "broker/sending.h"

#include <algorithm>
#include <utility>

#include "broker/dead_letters.h"
#include "broker/groups.h"
#include "broker/imports.h"
#include "broker/keys.h"
#include "broker/names.h"
#include "broker/retries.h"
#include "broker/sent_properties.h"
#include "broker/storing.h"
#include "broker/timers.h"
#include "broker/topics.h"
#include "broker/transactions.h"
#include "wire/ordering.h"
#include "wire/properties.h"

namespace settle::broker {
namespace {

using Checked = boost::container::small_vector<SentProperties, 1>;

Result<Checked> CheckMessages(const Decision& decision, const SendRequest& request) {
  if (request.reconsume_count < 0) return Fail(Code::kInvalid, "the reconsume count is negative");
  constexpr size_t kMostOverhead = 128;  // Of a record, beside its topic, body and properties.
  Checked checked;
  size_t stored_bytes = 0;
  for (const wire::BatchEntry& entry : request.messages) {
    SETTLE_TRY(wire::CheckBody(entry.body));
    SETTLE_ASSIGN(SentProperties properties,
                  ReadSentProperties(decision, request.topic, entry.properties,
                                     request.batch_properties, checked.size()));
    if (!request.row_tag.empty()) {
      wire::AppendProperty(properties.stored, wire::property::kOutboxRow, request.row_tag);
      SETTLE_TRY(CheckPropertiesSize(properties.stored.size()));
    }
    // A client's own copy of a failed message still bears the mark of its transaction.
    if (GroupOfRetryTopic(request.topic)) properties.transactional = false;
    if (request.batch &&
        (properties.due || properties.transactional || GroupOfRetryTopic(request.topic))) {
      return Fail(Code::kBadMessage,
                  "a batch cannot be delayed, transactional or sent to a retry topic");
    }
    stored_bytes +=
        kMostOverhead + request.topic.size() + entry.body.size() + properties.stored.size();
    if (stored_bytes > kMaxStoredBatchBytes) {
      return Fail(Code::kBadMessage, "the batch would take more than {} bytes to store; split it",
                  kMaxStoredBatchBytes);
    }
    checked.push_back(std::move(properties));
  }
  return checked;
}

// A producer that names a queue past the usual ones has borrowed the template topic's route.
Result<const Topic*> UseTopicToSend(const Decision& decision, const SendRequest& request) {
  if (const Topic* topic = decision.state.topics.Find(request.topic)) return topic;
  SETTLE_ASSIGN(TopicConfig config,
                ConfigInEffect(decision.state, decision.rules, request.topic, Use::kSend));
  if (request.queue >= config.write_queues && !OwnerOfTopic(request.topic)) {
    config.read_queues = config.write_queues =
        std::clamp(request.queues_if_new, config.write_queues, kTemplateQueues);
  }
  return SaveTopic(decision, config);
}

Result<int32_t> ChooseQueue(const Decision& decision, const Topic& topic,
                            const SendRequest& request) {
  const TopicConfig& config = topic.config;
  SETTLE_TRY(CheckNotImporting(topic));
  if (!config.writable || config.write_queues == 0) {
    return Fail(Code::kForbidden, "topic '{}' is not writable", config.name);
  }
  if (request.queue >= std::max(config.read_queues, config.write_queues)) {
    return Fail(Code::kInvalid, "there is no queue {} to write: topic '{}' has {}", request.queue,
                config.name, config.write_queues);
  }
  // RocketMQ would have made this topic with one queue, and the program may count on total order.
  if (config.automatic && request.queues_if_new == 1) return 0;
  if (request.queue >= 0) return request.queue;
  const std::string_view key =
      wire::FindProperty(request.messages.front().properties, wire::property::kOrderingKey);
  if (!key.empty()) return wire::QueueOfKey(key, config.write_queues);
  const uint64_t scattered = Raw(decision.state.last_message) * 0x9E3779B97F4A7C15 >> 32;
  return static_cast<int32_t>(scattered % config.write_queues);
}

// The group whose dead letter this is, if it is one.
Result<const Group*> GroupGivingUp(const Decision& decision, const SendRequest& request) {
  const std::optional<std::string_view> name = GroupOfRetryTopic(request.topic);
  if (!name) return nullptr;
  SETTLE_ASSIGN(const Group* group, UseGroup(decision, *name));
  return IsOutOfRetries(*group, request.reconsume_count, request.max_retries) ? group : nullptr;
}

Result<std::optional<SendKey>> KeyOf(const Decision& decision, const Topic& topic,
                                     const SentProperties& properties, std::string_view body) {
  // An id that the broker made cannot come again, and differs each time that it decides.
  const ImpliedKey implied = topic.config.implied_key;
  const bool is_implied =
      implied == ImpliedKey::kMessageId ? properties.has_own_id : implied != ImpliedKey::kNone;
  if (!properties.has_key && !is_implied) return std::nullopt;
  return CheckSendKey(decision, topic, properties.stored, body);
}

// The idempotency keys of one request's messages. Each is asked for before any message is stored,
// and never after: taking one key can make the answer about another kBusy.
class SendKeys {
 public:
  // Goes on past a failure, so that all that is lacking is fetched in one go.
  Status Check(const Decision& decision, const Topic& topic, const SendRequest& request,
               const Checked& checked) {
    Status outcome;
    for (size_t index = 0; index < checked.size(); ++index) {
      auto key = KeyOf(decision, topic, checked[index], request.messages[index].body);
      if (!key) outcome = Fail(key.error());
      keys_.push_back(std::move(key).value_or(std::nullopt));
      const std::optional<SendKey>& own = keys_.back();
      if (!own || checked.size() == 1) continue;
      const size_t first = first_with_key_.emplace(own->row_key, index).first->second;
      if (keys_[first]->body_hash != own->body_hash) {
        return Fail(Code::kMismatch, "two bodies in the batch have the same idempotency key");
      }
    }
    return outcome;
  }

  // Null if that message has none. Messages with the same key share one.
  SendKey* Of(size_t index) {
    if (index >= keys_.size() || !keys_[index]) return nullptr;
    return &*keys_[index == 0 ? 0 : first_with_key_.at(keys_[index]->row_key)];
  }

 private:
  boost::container::small_vector<std::optional<SendKey>, 1> keys_;
  NameMap<size_t> first_with_key_;  // Of a batch.
};

// Where the messages of one request go.
struct Destination {
  const Topic& topic;
  int32_t queue = 0;
  const Group* giving_up = nullptr;
};

Result<FirstSend> StoreSent(const Decision& decision, const Destination& to,
                            const SendRequest& request, const wire::BatchEntry& entry,
                            const SentProperties& properties) {
  wire::Message message{.queue = to.queue,
                        .user_flag = entry.user_flag,
                        .system_flags = request.system_flags & wire::kCompressionBits,
                        .born_at = request.born_at,
                        .born_host = request.born_host,
                        .reconsume_count = request.reconsume_count,
                        .body_crc = wire::BodyCrc(entry.body),
                        .body = entry.body,
                        .properties = properties.stored};
  std::optional<TimerId> timer;
  if (to.giving_up != nullptr) {
    message.topic = to.topic.config.name;
    SETTLE_TRY(
        ParkDeadLetter(decision, *to.giving_up, message, {ParkedEntry::Reason::kOutOfRetries}));
  } else if (properties.transactional) {
    OpenTransactionFor(decision, to.topic, message, properties.first_check);
    message.offset = StampOf(message);
  } else if (properties.due) {
    timer = SetTimer(decision, *properties.due, {SetAside(decision, to.topic, message), {}});
  } else {
    Enqueue(decision, to.topic, message);
  }
  return FirstSend{to.topic.id, 0, message.position, message.queue, message.offset, timer};
}

}  // namespace

Result<Sent> Send(const Decision& decision, const SendRequest& request) {
  SETTLE_TRY(CheckRoomToSend(decision.headroom));
  SETTLE_ASSIGN(const Checked checked, CheckMessages(decision, request));
  SETTLE_ASSIGN(const Group* giving_up, GroupGivingUp(decision, request));
  SETTLE_ASSIGN(const Topic* topic, UseTopicToSend(decision, request));
  SETTLE_ASSIGN(const int32_t queue, ChooseQueue(decision, *topic, request));
  SendKeys keys;
  // A row that waits for a callback must reach it each time that it is pending.
  if (request.row_tag.empty()) SETTLE_TRY(keys.Check(decision, *topic, request, checked));

  Sent sent;
  for (const SentProperties& properties : checked) {
    const size_t index = sent.positions.size();
    const wire::BatchEntry& entry = request.messages[index];
    // A transaction takes its key, or turns out to be a repeat, only when it commits.
    SendKey* key = properties.transactional ? nullptr : keys.Of(index);
    const bool repeat = key != nullptr && key->first;
    SETTLE_ASSIGN(FirstSend first, repeat ? *key->first
                                          : StoreSent(decision, {*topic, queue, giving_up}, request,
                                                      entry, properties));
    // A row that is still in its table starts its key's window afresh.
    first.source = request.source;
    if (key != nullptr && (!repeat || request.source != SourceId{})) {
      TakeSendKey(decision, *key, first);
      key->first = first;
    }

    if (index == 0) {
      sent.queue = first.queue;
      sent.offset = first.offset;
      sent.wants_reply = properties.wants_reply;
      sent.repeat = repeat;
      sent.transactional = properties.transactional;
      sent.timer = first.timer;
      if (request.wants_id || sent.transactional || sent.timer) {
        sent.client_id = wire::FindProperty(properties.stored, wire::property::kClientId);
      }
    }
    sent.positions.push_back(first.message);
  }
  return sent;
}

}  // namespace settle::broker
