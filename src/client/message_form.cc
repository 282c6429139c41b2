#include "client/message_form.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "wire/compression.h"
#include "wire/fields.h"
#include "wire/limits.h"
#include "wire/ordering.h"
#include "wire/properties.h"
#include "wire/users_properties.h"

namespace settle::client {
namespace {

namespace property = wire::property;

Status CheckText(std::string_view member, std::string_view text) {
  if (text.find(wire::kNameEnd[0]) == std::string_view::npos &&
      text.find(wire::kValueEnd[0]) == std::string_view::npos) {
    return {};
  }
  return Fail(Code::kBadMessage, "{} is {}, but may not hold the bytes 0x01 or 0x02", member,
              Quoted(text));
}

Status AddIfGiven(std::string& out, std::string_view member, std::string_view name,
                  std::string_view value) {
  if (value.empty()) return {};
  SETTLE_TRY(CheckText(member, value));
  wire::AppendProperty(out, name, value);
  return {};
}

Status AddKeys(std::string& out, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    if (key.empty() || key.find(' ') != std::string::npos) {
      return Fail(Code::kBadMessage, "keys has {}, but a key is not empty and has no space",
                  Quoted(key));
    }
  }
  if (keys.size() == 1) return AddIfGiven(out, "keys", property::kKeys, keys[0]);
  return AddIfGiven(out, "keys", property::kKeys, fmt::to_string(fmt::join(keys, " ")));
}

Status AddOwnProperty(std::string& out, std::string_view name, std::string_view value) {
  SETTLE_TRY(CheckText("the name of a property", name));
  if (name.empty() || value.empty()) {
    return Fail(Code::kBadMessage, "property {} needs both a name and a value", Quoted(name));
  }
  if (wire::IsReservedProperty(name)) {
    return Fail(Code::kBadMessage, "property {} is reserved by the protocol", Quoted(name));
  }
  return AddIfGiven(out, "the value of a property", name, value);
}

using Properties = decltype(Message::properties);

// Reuses the memory of one of `spare`, if there is any.
void SetFromSpares(Properties& properties, std::string_view name, std::string_view value,
                   Properties& spare) {
  if (spare.empty() || properties.contains(name)) {
    properties.insert_or_assign(std::string(name), value);
    return;
  }
  Properties::node_type entry = spare.extract(spare.begin());
  entry.key() = name;
  entry.mapped() = value;
  properties.insert(std::move(entry));
}

void DecodeKeys(std::string_view joined, std::vector<std::string>& keys) {
  size_t count = 0;
  while (!joined.empty()) {
    const std::string_view key = TakeUntil(joined, " ");
    if (key.empty()) continue;
    if (count == keys.size()) keys.emplace_back();
    keys[count++] = key;
  }
  keys.resize(count);
}

}  // namespace

Result<std::string> EncodeProperties(const Message& message, std::string_view id) {
  SETTLE_TRY(wire::CheckName("topic", message.topic, wire::kMaxTopicBytes));
  SETTLE_TRY(wire::CheckBody(message.body));
  constexpr size_t kUsualBytes = 240;
  std::string out;
  out.reserve(kUsualBytes);
  wire::AppendProperty(out, property::kClientId, id);
  SETTLE_TRY(AddIfGiven(out, "tag", property::kTag, message.tag));
  SETTLE_TRY(AddKeys(out, message.keys));
  SETTLE_TRY(AddIfGiven(out, "ordering_key", property::kOrderingKey, message.ordering_key));
  SETTLE_TRY(
      AddIfGiven(out, "idempotency_key", property::kIdempotencyKey, message.idempotency_key));
  if (message.deliver_at) {
    wire::AppendProperty(out, property::kDeliverAt, wire::Digits(ToMillis(*message.deliver_at)));
  }
  for (const auto& [name, value] : message.properties) SETTLE_TRY(AddOwnProperty(out, name, value));
  if (out.size() <= wire::kMaxSentPropertiesBytes) return out;
  return Fail(Code::kBadMessage, "the tag, keys and properties take {} bytes; the limit is {}",
              out.size(), wire::kMaxSentPropertiesBytes);
}

Status Decode(const wire::Message& stored, ReceivedMessage& into) {
  std::string_view topic = stored.topic;
  std::string_view id;
  std::string_view tag;
  std::string_view keys;
  std::string_view ordering_key;
  std::string_view idempotency_key;
  into.deliver_at.reset();
  Properties spare = std::exchange(into.properties, {});
  wire::ForEachProperty(stored.properties, [&](std::string_view name, std::string_view value) {
    if (!wire::IsReservedProperty(name)) {
      SetFromSpares(into.properties, name, value, spare);
    } else if (name == property::kClientId) {
      id = value;
    } else if (name == property::kTag) {
      tag = value;
    } else if (name == property::kKeys) {
      keys = value;
    } else if (name == property::kOrderingKey) {
      ordering_key = value;
    } else if (name == property::kIdempotencyKey) {
      idempotency_key = value;
    } else if (name == property::kOriginalTopic) {
      // A program that passes a retried message on to another topic leaves this in it.
      if (stored.topic.starts_with(kRetryTopicPrefix) || stored.topic.starts_with("%DLQ%")) {
        topic = value;
      }
    } else if (name == property::kDeliverAt) {
      if (const auto millis = ParseNumber<int64_t>(value)) into.deliver_at = FromMillis(*millis);
    }
  });
  into.topic = topic;
  into.id = id;
  if (id.empty()) wire::AppendOffsetId(into.id, stored.store_host, stored.position);
  into.tag = tag;
  DecodeKeys(keys, into.keys);
  into.ordering_key = ordering_key;
  into.idempotency_key = idempotency_key;
  into.attempt = std::clamp(stored.reconsume_count, 0, 1'000'000'000) + 1;
  into.sent_at = stored.born_at;
  into.stored_at = stored.stored_at;
  into.queue = stored.queue;
  into.offset = stored.offset;

  if ((stored.system_flags & wire::kCompressionBits) == 0) {
    into.body = stored.body;
  } else {
    SETTLE_ASSIGN(into.body, wire::PlainBody(stored));
  }
  return {};
}

}  // namespace settle::client
