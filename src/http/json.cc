#include "http/json.h"

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/serialize.hpp>

#include "base/utf8.h"

namespace settle::http {

std::string ToText(const json::value& value) { return ValidUtf8(json::serialize(value)) + '\n'; }
std::string ToText(const json::object& object) { return ValidUtf8(json::serialize(object)) + '\n'; }

json::object LargeObject() {
  return json::object(json::make_shared_resource<json::monotonic_resource>());
}

void SetIfAny(json::object& object, std::string_view name, std::string_view text) {
  if (!text.empty()) object[name] = text;
}

}  // namespace settle::http
