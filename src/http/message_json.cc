#include "http/message_json.h"

#include <algorithm>

#include "base/base64.h"
#include "base/times.h"
#include "base/utf8.h"
#include "wire/compression.h"
#include "wire/edited_message.h"
#include "wire/users_properties.h"

namespace settle::http {
namespace {

namespace property = wire::property;

// JSON would take six bytes for each other control character.
bool IsText(std::string_view body) {
  const auto is_odd = [](unsigned char byte) {
    return byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
  };
  // The compiler turns a loop of a fixed length into vector instructions.
  constexpr size_t kBlock = 64;
  std::string_view rest = body;
  for (; rest.size() >= kBlock; rest.remove_prefix(kBlock)) {
    unsigned char odd = 0;
    for (size_t at = 0; at < kBlock; ++at) odd |= static_cast<unsigned char>(is_odd(rest[at]));
    if (odd != 0) return false;
  }
  return std::ranges::none_of(rest, is_odd) && IsUtf8(body);
}

// Returns its size.
size_t SetBody(json::object& shown, const wire::Message& message) {
  const Result<std::string> body = wire::PlainBody(message, kMaxShownBodyBytes);
  if (!body) {
    shown["body_error"] = body.error().message;
    shown["compressed_body_base64"] = ToBase64(message.body);
    return message.body.size();
  }
  if (IsText(*body)) {
    shown["body"] = *body;
  } else {
    shown["body_base64"] = ToBase64(*body);
  }
  return body->size();
}

}  // namespace

void AddKeys(json::object& shown, std::string_view keys) {
  json::array& all = shown["keys"].emplace_array();
  while (!keys.empty()) {
    if (const std::string_view key = TakeUntil(keys, " "); !key.empty()) all.emplace_back(key);
  }
}

void AddLabels(json::object& shown, const wire::Message& message) {
  shown["id"] = wire::FindProperty(message.properties, property::kClientId);
  shown["topic"] = wire::OriginalTopic(message);
  shown["stored_at"] = TimeText(message.stored_at);
  SetIfAny(shown, "tag", wire::FindProperty(message.properties, property::kTag));
  AddKeys(shown, wire::FindProperty(message.properties, property::kKeys));
}

size_t AddContent(json::object& shown, const wire::Message& message) {
  wire::ForEachProperty(message.properties, [&](std::string_view name, std::string_view value) {
    if (name == property::kOrderingKey) shown["ordering_key"] = value;
    if (name == property::kIdempotencyKey) shown["idempotency_key"] = value;
    if (name == property::kContentType) shown["content_type"] = value;
  });
  json::object& properties = shown["properties"].emplace_object();
  wire::ForEachUsersProperty(
      message.properties,
      [&](std::string_view name, std::string_view value) { properties[name] = value; });
  return SetBody(shown, message);
}

}  // namespace settle::http
