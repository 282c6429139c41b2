#include "http/message_json.h"

#include <algorithm>

#include "base/base64.h"
#include "base/times.h"
#include "base/utf8.h"
#include "http/message_row.h"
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
  return std::ranges::none_of(body, is_odd) && IsUtf8(body);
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

json::object MessageJson(const wire::Message& message, size_t& body_bytes) {
  const auto find = [&message](std::string_view name) {
    return wire::FindProperty(message.properties, name);
  };
  json::object shown{{"id", find(property::kClientId)},
                     {"topic", wire::OriginalTopic(message)},
                     {"stored_at", TimeText(message.stored_at)}};
  SetIfAny(shown, "tag", find(property::kTag));
  SetIfAny(shown, "ordering_key", find(property::kOrderingKey));
  SetIfAny(shown, "idempotency_key", find(property::kIdempotencyKey));

  shown["keys"] = KeysJson(find(property::kKeys));

  json::object properties;
  wire::ForEachUsersProperty(
      message.properties,
      [&](std::string_view name, std::string_view value) { properties[name] = value; });
  shown["properties"] = std::move(properties);

  SetIfAny(shown, "content_type", find(property::kContentType));
  body_bytes += SetBody(shown, message);
  return shown;
}

}  // namespace settle::http
