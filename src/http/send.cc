#include "base/api.h"
#include "base/times.h"
#include "base/utf8.h"
#include "broker/keys.h"
#include "broker/names.h"
#include "broker/sending.h"
#include "broker/storing.h"
#include "http/handlers.h"
#include "node/lookups.h"
#include "wire/properties.h"

namespace settle::http {
namespace {

namespace property = wire::property;

// The IETF draft has the key quoted, as in RFC 8941, and most clients send it bare.
Result<std::string> ReadIdempotencyKey(const Request& request) {
  constexpr std::string_view kHeader = "Idempotency-Key";
  std::optional<std::string_view> given = request.FindHeader(kHeader);
  if (!given) return "";
  if (request.CountHeaders(kHeader) > 1) {
    return Fail(Code::kInvalid, "field '{}' must be given only once", kHeader);
  }
  std::string key(*given);
  if (given->starts_with('"')) {
    key.clear();
    size_t at = 1;
    for (; at + 1 < given->size() && (*given)[at] != '"'; ++at) {
      if ((*given)[at] == '\\') ++at;
      key += (*given)[at];
    }
    if (given->substr(at) != "\"") {
      return Fail(Code::kInvalid, "field '{}' must end at its closing quote", kHeader);
    }
  }
  SETTLE_TRY(broker::CheckText(kHeader, key, 1, broker::kMaxKeyBytes));
  return key;
}

Status AddProperty(std::string& properties, std::string_view field, std::string_view name,
                   std::string_view value) {
  return About(field, wire::AddUsersProperty(properties, name, value));
}

Status AddOwnProperties(std::string& properties, Fields& fields) {
  for (std::string_view value : fields.Texts("property")) {
    const std::string_view name = TakeUntil(value, "=");
    if (value.empty()) return Fail(Code::kInvalid, "field 'property' must be NAME=VALUE");
    SETTLE_TRY(AddProperty(properties, "property", name, value));
  }
  return {};
}

Status AddKeysProperty(std::string& properties, Fields& fields) {
  std::string keys;
  for (const std::string_view key : fields.Texts("key")) {
    if (key.empty() || key.find(' ') != std::string_view::npos) {
      return Fail(Code::kInvalid, "field 'key' cannot be empty or have a space");
    }
    keys.append(keys.empty() ? "" : " ").append(key);
  }
  return AddProperty(properties, "key", property::kKeys, keys);
}

Status AddDelay(std::string& properties, Fields& fields) {
  const std::optional<int64_t> delay = fields.Number("delay_ms", 0, broker::kMaxDelay.count());
  if (delay) wire::AppendProperty(properties, property::kDelayMillis, std::to_string(*delay));
  const std::string_view text = fields.OptionalText("deliver_at");
  if (text.empty()) return {};
  if (delay) return Fail(Code::kInvalid, "field 'deliver_at' cannot go with 'delay_ms'");
  const std::optional<WallTime> time = ParseTime(text);
  if (!time) return Fail(Code::kInvalid, "field 'deliver_at' must be {}", kTimeForm);
  wire::AppendProperty(properties, property::kDeliverAt, std::to_string(ToMillis(*time)));
  return {};
}

Result<std::string> PropertiesOf(Call& call) {
  std::string properties;
  Fields& fields = call.fields;
  SETTLE_TRY(AddOwnProperties(properties, fields));
  SETTLE_TRY(AddKeysProperty(properties, fields));
  SETTLE_TRY(AddDelay(properties, fields));
  SETTLE_TRY(AddProperty(properties, "tag", property::kTag, fields.OptionalText("tag")));
  SETTLE_TRY(AddProperty(properties, "ordering_key", property::kOrderingKey,
                         fields.OptionalText("ordering_key")));
  SETTLE_TRY(fields.Finish());

  SETTLE_ASSIGN(const std::string key, ReadIdempotencyKey(call.request));
  SETTLE_TRY(AddProperty(properties, "Idempotency-Key", property::kIdempotencyKey, key));
  const std::string_view type = call.request.FindHeader("Content-Type").value_or("");
  SETTLE_TRY(broker::CheckText("Content-Type", type, 0, 255));
  SETTLE_TRY(AddProperty(properties, "Content-Type", property::kContentType, type));
  return properties;
}

using Entries = boost::container::small_vector<wire::BatchEntry, 1>;

// One for each line that is not empty.
Result<Entries> EntriesOfLines(std::string_view text, std::string_view properties) {
  if (!wire::FindProperty(properties, property::kIdempotencyKey).empty()) {
    return Fail(Code::kInvalid, "field 'Idempotency-Key' cannot go with 'lines'");
  }
  if (!wire::FindProperty(properties, property::kClientId).empty()) {
    return Fail(Code::kInvalid, "field 'property' cannot give all the lines one {}",
                property::kClientId);
  }
  Entries entries;
  while (!text.empty()) {
    const std::string_view line = TakeUntil(text, "\n");
    if (!line.empty()) entries.push_back({.body = line, .properties = properties});
    if (entries.size() > kMostLinesSent) {
      return Fail(Code::kInvalid, "field 'body' has more than {} lines", kMostLinesSent);
    }
  }
  return entries;
}

// Loads the first send for its id, which its client may have chosen.
void ReplyToRepeat(const Call& call, Position first, json::object answer) {
  node::LoadMessage(
      call.node().ledger, first,
      [later = call.Defer(), answer = std::move(answer)](const auto& loaded) mutable {
        if (loaded) {
          answer["id"] = wire::FindProperty(loaded->message.properties, property::kClientId);
        }
        later.Send({.headers = "Idempotent-Replayed: true\r\n", .body = ToText(answer)});
      });
}

}  // namespace

Status HandleSend(Call& call) {
  node::Ledger& ledger = call.node().ledger;
  // On a full disk, what came before may be unable to commit for now.
  if (const Status room = broker::CheckRoomToSend(ledger.store().headroom()); !room) {
    call.Send(ToResponse({room.error()}), Timing::kAtOnce);
    return {};
  }
  const bool by_line = call.fields.Flag("lines").value_or(false);
  SETTLE_ASSIGN(const std::string properties, PropertiesOf(call));
  const std::string_view topic = call.Part("topic");
  SETTLE_TRY(About("topic", broker::CheckTopicName(topic)));
  Entries entries{{.body = call.request.body, .properties = properties}};
  std::string text;
  if (by_line) {
    SETTLE_ASSIGN(text, About("body", DecodeText(call.request.body)));
    SETTLE_ASSIGN(entries, EntriesOfLines(text, properties));
  }
  if (entries.empty() || entries.front().body.empty()) {
    return Fail(Code::kBadMessage, "field 'body' cannot be empty");
  }

  SETTLE_ASSIGN(const broker::Sent sent, ledger.Decide([&](const broker::Decision& decision) {
    return broker::Send(decision, {.topic = topic,
                                   .born_at = decision.now,
                                   .born_host = call.connection().peer(),
                                   .messages = {entries.data(), entries.size()},
                                   .wants_id = true});
  }));

  json::object answer{{"id", sent.client_id}, {"topic", topic}, {"queue", sent.queue}};
  if (by_line) answer["count"] = entries.size();
  if (sent.timer) {
    answer["deliver_at"] = TimeText(sent.timer->due);
  } else {
    answer["offset"] = sent.offset;
  }
  sent.repeat ? ReplyToRepeat(call, sent.positions.front(), std::move(answer)) : call.Reply(answer);
  return {};
}

}  // namespace settle::http
