#include "wire/json_body.h"

#include <boost/json/parse.hpp>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace settle::wire {

namespace json = boost::json;

JsonObject::JsonObject(const json::value& value, Status& status)
    : object_(value.if_object()), status_(&status) {
  if (object_ == nullptr && status) status = Fail(Code::kInvalid, "the body lacks a JSON object");
}

const json::value* JsonObject::Find(std::string_view name) const {
  const json::value* value = object_ == nullptr ? nullptr : object_->if_contains(name);
  if (value == nullptr || value->is_null()) return nullptr;
  return value->is_string() && value->get_string().empty() ? nullptr : value;
}

void JsonObject::Reject(std::string_view name, std::string_view expected) const {
  if (*status_) *status_ = Fail(Code::kInvalid, "'{}' in the body must be {}", name, expected);
}

bool JsonObject::Flag(std::string_view name, bool when_missing) const {
  const json::value* value = Find(name);
  if (value == nullptr) return when_missing;
  if (value->is_bool()) return value->get_bool();
  Reject(name, "true or false");
  return false;
}

std::string JsonObject::OptionalText(std::string_view name) const {
  const json::value* value = Find(name);
  if (value == nullptr) return {};
  if (value->is_string()) return std::string(value->get_string());
  Reject(name, "a string");
  return {};
}

std::string JsonObject::Text(std::string_view name) const {
  if (Find(name) == nullptr) Reject(name, "given");
  return OptionalText(name);
}

std::optional<int64_t> JsonObject::OptionalNumber(std::string_view name) const {
  const json::value* value = Find(name);
  if (value == nullptr) return {};
  std::optional<int64_t> number;
  if (value->is_int64()) number = value->get_int64();
  if (value->is_string()) number = ParseNumber<int64_t>(value->get_string());
  if (!number) Reject(name, "a whole number");
  return number;
}

int32_t JsonObject::Int32(std::string_view name) const {
  const std::optional<int64_t> number = OptionalNumber(name);
  if (number && std::in_range<int32_t>(*number)) return static_cast<int32_t>(*number);
  Reject(name, "a 32-bit whole number");
  return 0;
}

std::string JsonObject::Choice(std::string_view name,
                               std::initializer_list<std::string_view> names) const {
  const json::value* value = Find(name);
  if (value == nullptr || !value->is_int64()) return OptionalText(name);
  if (const auto place = static_cast<uint64_t>(value->get_int64()); place < names.size()) {
    return std::string(names.begin()[place]);
  }
  Reject(name, "a known value");
  return {};
}

JsonObject JsonObject::Object(std::string_view name) const {
  const json::value* value = Find(name);
  if (value != nullptr && value->is_object()) return {*value, *status_};
  Reject(name, "an object");
  return {json::value(), *status_};
}

std::vector<JsonObject> JsonObject::Objects(std::string_view name) const {
  std::vector<JsonObject> objects;
  const json::value* value = Find(name);
  if (value == nullptr) return objects;
  if (!value->is_array()) {
    Reject(name, "an array");
    return objects;
  }
  for (const json::value& element : value->get_array()) {
    if (*status_) objects.emplace_back(element, *status_);
  }
  return objects;
}

std::vector<int64_t> JsonObject::Numbers(std::string_view name) const {
  std::vector<int64_t> numbers;
  const json::value* value = Find(name);
  if (value == nullptr) return numbers;
  if (value->is_array() && std::ranges::all_of(value->get_array(), &json::value::is_int64)) {
    for (const json::value& element : value->get_array()) numbers.push_back(element.get_int64());
  } else {
    Reject(name, "an array of whole numbers");
  }
  return numbers;
}

std::vector<std::pair<std::string, std::string>> JsonObject::Texts(std::string_view name) const {
  std::vector<std::pair<std::string, std::string>> texts;
  if (!Has(name)) return texts;
  const JsonObject members = Object(name);
  if (members.object_ == nullptr) return texts;
  for (const auto& member : *members.object_) {
    texts.emplace_back(member.key(), members.OptionalText(member.key()));
  }
  return texts;
}

Result<json::value> ParseJsonBody(std::string_view body) {
  if (body.size() > kMaxJsonBodyBytes) {
    return Fail(Code::kInvalid, "the body is {} bytes; the limit is {}", body.size(),
                kMaxJsonBodyBytes);
  }
  json::error_code error;
  json::value document = json::parse(body, error);  // It allows 32 levels of nesting.
  if (error) return Fail(Code::kInvalid, "the body is not JSON: {}", error.message());
  return document;
}

}  // namespace settle::wire
